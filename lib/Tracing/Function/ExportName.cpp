// The C library is asked for its symbols. The names that leave no symbol are listed here.
#include "Tracing/Function/ExportName.h"

#include "Core/Abi.h"
#include "Core/Text.h"
#include "tnp/error.h"

#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <regex>

namespace tnp::tracing {

/// Keywords up to C23 and C++26, the names that both keep for compilers, and what GNU dialects add.
constexpr const char *kLanguageNames =
    "_[A-Z].*|__[A-Za-z0-9].*|align(as|of)|(and|not|or|xor)(_eq)?|asm|auto|bit(and|or)|bool|break|"
    "case|catch|char((8|16|32)_t)?|class|co_(await|return|yield)|compl|concept|"
    "const(eval|expr|init)?|(const|dynamic|reinterpret|static)_cast|continue|contract_assert|"
    "decltype|default|delete|do|double|else|enum|explicit|export|extern|false|float|for|friend|"
    "goto|if|inline|int|linux|long|main|mutable|namespace|new|noexcept|nullptr|operator|private|"
    "protected|public|register|requires|restrict|return|short|signed|sizeof|static(_assert)?|std|"
    "struct|switch|template|this|thread_local|throw|true|try|type(def|id|name|of|of_unqual)|union|"
    "unix|unsigned|using|virtual|void|volatile|wchar_t|while";

/// What linkers and the library's static part define, and what GCC has built in beyond the library.
constexpr const char *kToolchainNames =
    "_?e(data|nd|text)|_fini|_init|_start|at(_quick_)?exit|data_start|pthread_atfork|alloca|"
    "coro_(destroy|done|promise|resume)|ffsimax|gamma[fl]?_r|"
    "f?(printf|puts)_unlocked|pow10[fl]?|signbit[fl]?|"
    "(fabs|finite|isinf|isnan|nan|signbit)d(32|64|128)|"
    "(ceil|copysign|fabs|floor|fma|fmax|fmin|nan|nearbyint|rint|round|roundeven|sqrt|trunc)f16";

/// The macros and the types of the standard headers.
constexpr const char *kHeaderNames =
    "assert|complex|errno|fpclassify|imaginary|is(finite|normal|unordered)|"
    "is(greater|less)(equal)?|islessgreater|math_errhandling|noreturn|offsetof|sigsetjmp|"
    "va_(arg|copy|end|list|start)|(sig)?jmp_buf|fd_set|once_flag|u_?(char|int|long|short)|"
    "(atomic|cnd|mtx|thrd|tss)_[a-z0-9_]+|kill_dependency|"
    "memory_order.*|(be|le)(16|32|64)toh|hto(be|le)(16|32|64)|"
    "(u_?)?int(_fast|_least)?(8|16|32|64|max|ptr)_t|pthread[a-z_]*_t|"
    "(clock|clockid|dev|double|fenv|fexcept|float|fpos|[gpu]?id|(imax|l|ll)?div|ino|key|locale|"
    "max_align|mbstate|mode|nullptr|off|ptrdiff|sig_atomic|sigset|s?size|stack|timer?|"
    "wctrans|wctype|wint)_t|"
    "BUFSIZ|CHAR_BIT|CLOCKS_PER_SEC|CMPLX[FL]?|DECIMAL_DIG|W?EOF|FILE|HUGE_VAL[FL]?|I|INFINITY|"
    "L_tmpnam|NAN|NULL|TIME_UTC|(PRI|SCN)[diouxX](FAST|LEAST)?(8|16|32|64|MAX|PTR)|"
    "EDEADLOCK|ENOTSUP|EWOULDBLOCK|ONCE_FLAG_INIT|SIG(CLD|IO|IOT|RTMAX|RTMIN)|TSS_DTOR_ITERATIONS|"
    "M_(E|([12]_|LN|LOG|PI|SQRT)[A-Z0-9_]*)|"
    "(ATOMIC|CLOCK|L?DBL|EXIT|FE|FLT|FP|LC|MATH|MB|SEEK|SIG)_[A-Z0-9_]+|"
    "([SUW]?CHAR|U?SHRT|[UW]?INT[A-Z0-9_]*|U?L?LONG|FILENAME|FOPEN|PATH|PTRDIFF|RAND|S?SIZE|TMP)_"
    "(C|MAX|MIN|WIDTH)";

/// The macros of <errno.h> and <signal.h>.
static bool namesErrorOrSignal(std::string_view name) {
  constexpr int kMaxCode = 255;
  for (int code = 1; code <= kMaxCode; ++code) {
    const char *error = strerrorname_np(code), *signal = sigabbrev_np(code);
    if ((error && name == error) || (signal && name.starts_with("SIG") && name.substr(3) == signal))
      return true;
  }
  return false;
}

/// The object's function would take the library's place, for every caller in the program.
static bool isLibrarySymbol(const std::string &name) {
  // The search goes on through what libm needs, which is the rest of the C library.
  static void *const library = dlopen(LIBM_SO, RTLD_LAZY);
  return dlsym(library, name.c_str()) != nullptr || name.starts_with(abi::kMathPrefix);
}

/// `text`, with `_` for what C does not allow in an identifier.
static std::string identifierLike(const std::string &text) {
  // The matcher recurses for each character.
  constexpr std::size_t kMaxLength = 200;
  std::string name =
      std::regex_replace(text.substr(0, kMaxLength), std::regex("[^A-Za-z0-9_]"), "_");
  if (name.empty() || (name[0] >= '0' && name[0] <= '9'))
    name.insert(0, "_");
  return name;
}

static void requireFree(const std::string &name, std::string_view remedy) {
  static const std::regex kLanguage(kLanguageNames), kToolchain(kToolchainNames),
      kHeaders(kHeaderNames);
  if (std::regex_match(name, kLanguage))
    core::fail<ValueError>("export_to: C or C++ reserves the name ", name, remedy);
  if (isLibrarySymbol(name) || std::regex_match(name, kToolchain) ||
      std::regex_match(name, kHeaders) || namesErrorOrSignal(name))
    core::fail<ValueError>("export_to: a library has the name ", name, remedy);
}

std::string exportName(const std::string &chosen, const std::string &function) {
  std::string name = identifierLike(chosen.empty() ? function : chosen);
  if (!chosen.empty() && name != chosen)
    core::fail<ValueError>("export_to: the name must be an identifier of C, got \"", chosen, '"');
  requireFree(name, "; give another as the option `name`");
  return name;
}

void requireLinkable(const std::string &name) {
  if (identifierLike(name) != name)
    core::fail<ValueError>(
        "export_to: the name of a foreign function must be an identifier of C, got \"", name, '"');
  requireFree(name, "; give the foreign function another");
}

} // namespace tnp::tracing
