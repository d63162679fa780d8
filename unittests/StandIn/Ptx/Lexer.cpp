// Reads the words, numbers and punctuation of PTX.
#include "Ptx/Lexer.h"

#include <algorithm>
#include <charconv>

namespace standin {

static bool isDigit(char c) { return c >= '0' && c <= '9'; }

static bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

void Lexer::advance() {
  auto lengthThrough = [&](std::string_view end) {
    size_t found = rest.find(end, 1);
    return found == std::string_view::npos ? rest.size() : found + end.size();
  };
  while (!rest.empty() && (rest[0] <= ' ' || rest.starts_with("//") || rest.starts_with("/*"))) {
    size_t length = rest[0] != '/' ? 1 : lengthThrough(rest[1] == '/' ? "\n" : "*/");
    tokenLine += std::count(rest.begin(), rest.begin() + length, '\n');
    rest.remove_prefix(length);
  }
  size_t length = 0;
  while (length < rest.size() && isWordCharacter(rest[length]))
    ++length;
  if (!length && !rest.empty())
    length = rest[0] == '"' ? lengthThrough("\"") : 1;
  token = rest.substr(0, length);
  rest.remove_prefix(length);
}

bool Lexer::atNumber() const { return token == "-" || (!token.empty() && isDigit(token[0])); }

std::string_view Lexer::next() {
  if (token.empty())
    refuse("unexpected end of the text");
  std::string_view current = token;
  advance();
  return current;
}

bool Lexer::accept(std::string_view expected) {
  if (token != expected)
    return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view expected) {
  if (!accept(expected))
    refuse("expected '", expected, "', found '", token, "'");
}

uint64_t Lexer::number() {
  bool negative = accept("-");
  std::string_view digits = token;
  if (digits.ends_with('U'))
    digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    base = std::string_view("xXfFdD").find(digits[1]) == std::string_view::npos ? 8 : 16;
    digits.remove_prefix(base == 16 ? 2 : 1);
  }
  uint64_t value = 0;
  const char *end = digits.data() + digits.size();
  auto parsed = std::from_chars(end - digits.size(), end, value, base);
  if (parsed.ec != std::errc() || parsed.ptr != end)
    refuse("expected a number, found '", token, "'");
  advance();
  return negative ? -value : value;
}

void Lexer::skipPast(std::string_view close, std::string_view open) {
  for (int depth = 1; depth;) {
    std::string_view skipped = next();
    depth += static_cast<int>(skipped == open) - static_cast<int>(skipped == close);
  }
}

} // namespace standin
