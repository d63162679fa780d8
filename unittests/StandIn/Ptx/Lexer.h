// Splits PTX into tokens.
#pragma once

#include "Error.h"

namespace standin {

/// A position in PTX text. A token is a word, which includes its dots, a string, or one other
/// character. Copying a lexer saves its position.
class Lexer {
public:
  explicit Lexer(std::string_view text) : rest(text) { advance(); }

  /// Empty at the end of the text.
  std::string_view peek() const { return token; }
  uint32_t line() const { return tokenLine; }
  bool atNumber() const;

  std::string_view next();
  bool accept(std::string_view expected);
  void expect(std::string_view expected);
  /// Reads an integer, or the bits of a `0f` or `0d` constant.
  uint64_t number();
  /// Moves past the next `close`, and past any pairs of `open` and `close` before it.
  void skipPast(std::string_view close, std::string_view open = "");

  template <class... Parts> [[noreturn]] void refuse(const Parts &...parts) const {
    fail(InvalidPtx, "PTX line ", tokenLine, ": ", parts...);
  }

private:
  void advance();

  std::string_view rest, token;
  uint32_t tokenLine = 1;
};

} // namespace standin
