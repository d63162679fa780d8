// Checks single instructions against the results that the PTX manual defines.
#include "Tests/Fixture.h"

namespace standin {
namespace {

struct Case {
  const char *code;
  uint32_t result;
};

class Arithmetic : public StandIn {
protected:
  void check(std::initializer_list<Case> cases) {
    for (auto [code, result] : cases)
      EXPECT_EQ(evaluate(code)[0], result) << code;
  }
};

TEST_F(Arithmetic, Integers) {
  check({{"mad.lo.s32 %r0, -3, 5, 1;", -14U},
         {"mul.hi.s32 %r0, -1, 2;", -1U},
         {"mul.hi.u32 %r0, -1, 2;", 1},
         {"mul.hi.u64 %d0, -1, 7; cvt.u32.u64 %r0, %d0;", 6},
         {"mul.wide.s16 %r0, -2, 30000;", -60000U},
         {"div.s32 %r0, -7, 2;", -3U},
         {"div.s32 %r0, 0x80000000, -1;", 0x80000000},
         {"rem.s32 %r0, -7, 2;", -1U},
         {"min.u32 %r0, -1, 2;", 2},
         {"min.s32 %r0, -1, 2;", -1U},
         {"min.relu.s32 %r0, -1, 2;", 0},
         {"neg.s64 %d0, -5; cvt.u32.u64 %r0, %d0;", 5},
         {"add.u32 %r1, -1, 2; setp.eq.u32 %p0, %r1, 1; selp.b32 %r0, 4, 5, %p0;", 4},
         {"add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 5, 0;", 6},
         {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1;", 3},
         {"mad.lo.cc.u32 %r1, -1, 2, 2; madc.hi.u32 %r0, -1, 2, 10;", 12}});
}

TEST_F(Arithmetic, Bits) {
  check({{"shl.b32 %r0, 1, 32;", 0},
         {"shr.s32 %r0, -8, 40;", -1U},
         {"shr.u32 %r0, -8, 28;", 15},
         {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
         {"shf.r.clamp.b32 %r0, 5, 7, 40;", 7},
         {"bfe.u32 %r0, 0xabcd, 4, 8;", 0xbc},
         {"bfe.s32 %r0, 0xabcd, 4, 8;", 0xffffffbc},
         {"bfi.b32 %r0, 0x12, 0xabcd, 4, 8;", 0xa12d},
         {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x8714U;", 0xff771144},
         {"popc.b32 %r0, -2;", 31},
         {"clz.b64 %r0, 1;", 63},
         {"brev.b32 %r0, 3;", 0xc0000000},
         {"bfind.s32 %r0, -5;", 2},
         {"bfind.shiftamt.u32 %r0, 1;", 31},
         {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1e;", 0x1e},
         {"mov.b32 {%h0, %h1}, 0x12345678; mov.b32 %r0, {%h1, %h0};", 0x56781234}});
}

TEST_F(Arithmetic, Floats) {
  check({{"add.rn.f32 %r0, 0f3F800000, 0f30000000;", 0x3f800000},
         {"add.rp.f32 %r0, 0f3F800000, 0f30000000;", 0x3f800001},
         {"fma.rm.f32 %r0, 0f3F800000, 0f3F800000, 0fB0000000;", 0x3f7fffff},
         {"mul.rn.f32 %r0, 0f00800000, 0f3F000000;", 0x00400000},
         {"mul.rn.ftz.f32 %r0, 0f80800000, 0f3F000000;", 0x80000000},
         {"add.rn.sat.f32 %r0, 0f3F800000, 0f3F800000;", 0x3f800000},
         {"min.f32 %r0, 0f7FC00000, 0f3F800000;", 0x3f800000},
         {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
         {"max.f32 %r0, 0f80000000, 0f00000000;", 0},
         {"max.NaN.f32 %r0, 0f3F800000, 0f7FFFFFFF;", 0x7fffffff},
         {"copysign.f32 %r0, 0fBF800000, 0f40000000;", 0xc0000000},
         {"add.rn.f16x2 %r0, 0x3c004000, 0x3c004000;", 0x40004400},
         {"mul.rn.bf16x2 %r0, 0x40003f80, 0x40404040;", 0x40c04040},
         // The product lies halfway between two numbers, and the tiny addend decides.
         {"fma.rn.bf16 %h0, 0x3f88, 0x3f88, 0x0100; cvt.u32.u16 %r0, %h0;", 0x3f91},
         {"set.ltu.u32.f32 %r0, 0f7FC00000, 0f00000000;", -1U},
         {"set.ne.u32.f32 %r0, 0f7FC00000, 0f00000000;", 0},
         {"setp.lt.f16x2 %p0|%p1, 0x3c004400, 0x40004000; selp.b32 %r0, 1, 0, %p1;", 1},
         {"testp.subnormal.f32 %p0, 0f00000001; selp.b32 %r0, 1, 0, %p0;", 1}});
}

TEST_F(Arithmetic, Conversions) {
  check({{"cvt.s32.s8 %r0, 0x180;", -128U},
         {"cvt.sat.u8.s32 %r0, 300;", 255},
         {"cvt.sat.s8.s32 %r0, -300;", -128U},
         {"cvt.rni.s32.f32 %r0, 0f40200000;", 2},
         {"cvt.rmi.s32.f32 %r0, 0fBF000000;", -1U},
         {"cvt.rzi.s32.f32 %r0, 0f7F800000;", 0x7fffffff},
         {"cvt.rzi.u32.f32 %r0, 0fC0000000;", 0},
         {"cvt.rzi.s32.f32 %r0, 0f7FC00000;", 0},
         {"cvt.rzi.s32.f64 %r0, 0d7FF8000000000000;", 0x80000000},
         {"cvt.rn.f32.u64 %r0, 0x8000008000000001;", 0x5f000001},
         {"cvt.rz.f32.s32 %r0, 0x7fffffff;", 0x4effffff},
         {"cvt.rpi.f32.f32 %r0, 0f3F000000;", 0x3f800000},
         {"cvt.f32.f16 %r0, 0x8001;", 0xb3800000},
         {"cvt.rn.f16x2.f32 %r0, 0f477FF000, 0f33800000;", 0x7c000001},
         {"cvt.rz.f16x2.f32 %r0, 0f7F000000, 0f80000000;", 0x7bff8000},
         {"cvt.rn.bf16x2.f32 %r0, 0f3F808000, 0f3F818000;", 0x3f803f82}});
}

} // namespace
} // namespace standin
