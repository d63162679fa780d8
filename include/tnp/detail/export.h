// Marks what libtnp.so exports. Every other symbol, LLVM's included, is hidden.
#pragma once

#define TNP_API __attribute__((visibility("default")))
