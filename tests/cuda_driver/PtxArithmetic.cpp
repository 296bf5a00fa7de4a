#include "core/protocol/values/Signature.h"
#include "tests/cuda_driver/Ptx.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passlight::test::ptx {
namespace {

using namespace protocol;

using Sources = std::array<uint64_t, 4>;
using Modifiers = std::vector<std::string>;
__extension__ using Wide = __int128;

bool has(const Modifiers &modifiers, const char *word) {
  return std::ranges::count(modifiers, word) > 0;
}

double toFloat(uint64_t bits, unsigned width) {
  static const ElementType &half = *findElementType("f16");
  return width == 64   ? std::bit_cast<double>(bits)
         : width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                       : static_cast<double>(readExactNumber(half, &bits));
}

uint64_t toBits(double value, unsigned width) {
  static const ElementType &half = *findElementType("f16");
  uint64_t bits = width == 64 ? std::bit_cast<uint64_t>(value) : 0;
  if (width == 16)
    writeNumber(half, &bits, value);
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : bits;
}

Wide toInteger(uint64_t bits, Type type) {
  uint64_t whole = extend(bits, type);
  return type.kind == 's' ? Wide{static_cast<int64_t>(whole)} : Wide{whole};
}

/// A negative zero counts as less than a positive zero.
bool isBelow(double a, double b) { return a < b || (a == b && std::signbit(a)); }

Computation onFloats(const std::string &opcode, Type type) {
  using Function = double (*)(double, double, double);
  static const std::map<std::string, Function> functions{
      {"add", [](double a, double b, double) { return a + b; }},
      {"sub", [](double a, double b, double) { return a - b; }},
      {"mul", [](double a, double b, double) { return a * b; }},
      {"div", [](double a, double b, double) { return a / b; }},
      {"fma", [](double a, double b, double c) { return std::fma(a, b, c); }},
      {"neg", [](double a, double, double) { return -a; }},
      {"abs", [](double a, double, double) { return std::abs(a); }},
      {"ex2", [](double a, double, double) { return std::exp2(a); }},
      {"rcp", [](double a, double, double) { return 1 / a; }},
      {"sqrt", [](double a, double, double) { return std::sqrt(a); }},
      {"min", [](double a, double b, double) { return std::isnan(b) || isBelow(a, b) ? a : b; }},
      {"max", [](double a, double b, double) { return std::isnan(b) || isBelow(b, a) ? a : b; }},
      {"copysign", [](double a, double b, double) { return std::copysign(b, a); }}};
  if (!functions.contains(opcode))
    return nullptr;
  return [function = functions.at(opcode), type](const Sources &in, bool &) {
    auto lane = [&](unsigned shift) {
      return toBits(function(toFloat(in[0] >> shift, type.bits), toFloat(in[1] >> shift, type.bits),
                             toFloat(in[2] >> shift, type.bits)),
                    type.bits);
    };
    return type.isPair ? lane(0) | lane(16) << 16 : lane(0);
  };
}

Computation onIntegers(const std::string &opcode, Type type) {
  using Function = Wide (*)(Wide, Wide, Wide);
  static const std::map<std::string, Function> functions{
      {"div", [](Wide a, Wide b, Wide) { return b ? a / b : -1; }},
      {"rem", [](Wide a, Wide b, Wide) { return b ? a % b : -1; }},
      {"neg", [](Wide a, Wide, Wide) { return -a; }},
      {"abs", [](Wide a, Wide, Wide) { return a < 0 ? -a : a; }},
      {"min", [](Wide a, Wide b, Wide) { return std::min(a, b); }},
      {"max", [](Wide a, Wide b, Wide) { return std::max(a, b); }},
      {"and", [](Wide a, Wide b, Wide) { return a & b; }},
      {"or", [](Wide a, Wide b, Wide) { return a | b; }},
      {"xor", [](Wide a, Wide b, Wide) { return a ^ b; }},
      {"not", [](Wide a, Wide, Wide) { return ~a; }},
      {"exch", [](Wide, Wide b, Wide) { return b; }},
      {"cas", [](Wide a, Wide b, Wide c) { return a == b ? c : a; }},
      {"popc", [](Wide a, Wide, Wide) -> Wide { return std::popcount<uint64_t>(a); }}};
  if (!functions.contains(opcode))
    return nullptr;
  return [function = functions.at(opcode), type](const Sources &in, bool &) -> uint64_t {
    return function(toInteger(in[0], type), toInteger(in[1], type), toInteger(in[2], type));
  };
}

/// Handles add, sub, mul and mad, with their forms for the carry.
Computation onSums(const std::string &opcode, const Modifiers &modifiers, Type type) {
  bool multiplies = opcode.starts_with('m');
  bool addsThird = opcode.starts_with("mad");
  bool subtracts = opcode.starts_with("sub");
  bool usesCarry = opcode.size() == 4;
  bool setsCarry = has(modifiers, "cc");
  unsigned shift = has(modifiers, "hi") ? type.bits : 0;
  Type result{'u', has(modifiers, "wide") ? 2 * type.bits : type.bits};
  return [=](const Sources &in, bool &carry) -> uint64_t {
    __extension__ using Unsigned = unsigned __int128;
    uint64_t first = in[0];
    if (multiplies)
      first = Unsigned(toInteger(in[0], type)) * Unsigned(toInteger(in[1], type)) >> shift;
    Wide second = toInteger(addsThird ? in[2] : multiplies ? 0 : in[1], result);
    Wide sum = toInteger(first, result) + (subtracts ? -1 : 1) * (second + (usesCarry && carry));
    carry = setsCarry ? sum >> result.bits != 0 : carry;
    return sum;
  };
}

uint64_t permuteBytes(const Sources &in, bool &) {
  uint64_t bytes = in[1] << 32 | static_cast<uint32_t>(in[0]);
  uint64_t result = 0;
  for (unsigned at = 0; at < 4; ++at) {
    uint64_t selector = in[2] >> (4 * at);
    uint64_t byte = bytes >> (8 * (selector & 7)) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << (8 * at);
  }
  return result;
}

Computation onBits(const std::string &opcode, const Modifiers &modifiers, Type type) {
  auto amount = [](uint64_t source, unsigned most) { return std::min<uint32_t>(source, most); };
  if (opcode == "shl" || opcode == "shr")
    return [=, isLeft = opcode == "shl"](const Sources &in, bool &) -> uint64_t {
      Wide value = toInteger(in[0], type);
      return isLeft ? value << amount(in[1], type.bits) : value >> amount(in[1], type.bits);
    };
  if (opcode == "shf")
    return [=, isLeft = has(modifiers, "l"), clamps = has(modifiers, "clamp")](const Sources &in,
                                                                               bool &) {
      uint64_t both = in[1] << 32 | static_cast<uint32_t>(in[0]);
      unsigned shift = clamps ? amount(in[2], 32) : in[2] & 31;
      return isLeft ? both << shift >> 32 : both >> shift;
    };
  if (opcode == "bfe")
    return [=](const Sources &in, bool &) -> uint64_t {
      uint64_t shifted = toInteger(in[0], type) >> amount(in[1] & 0xff, type.bits);
      unsigned length = amount(in[2] & 0xff, type.bits);
      return length ? extend(shifted, {type.kind, length}) : 0;
    };
  if (opcode == "bfi")
    return [=](const Sources &in, bool &) {
      uint64_t result = in[1];
      for (uint64_t from = 0, to = in[2] & 0xff; from < (in[3] & 0xff) && to < type.bits;
           ++from, ++to)
        result = (result & ~(uint64_t{1} << to)) | (in[0] >> from & 1) << to;
      return result;
    };
  if (opcode == "clz")
    return [=](const Sources &in, bool &) -> uint64_t {
      return type.bits - std::bit_width(extend(in[0], type));
    };
  if (opcode == "brev")
    return [=](const Sources &in, bool &) {
      uint64_t reversed = 0;
      for (unsigned bit = 0; bit < type.bits; ++bit)
        reversed = reversed << 1 | (in[0] >> bit & 1);
      return reversed;
    };
  return opcode == "prmt" ? permuteBytes : Computation();
}

Computation comparison(std::string relation, Type type) {
  enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
  static const std::map<std::string, int> accepted{
      {"eq", Equal},      {"ne", Less | Greater},         {"lt", Less},
      {"gt", Greater},    {"ge", Greater | Equal},        {"le", Less | Equal},
      {"nan", Unordered}, {"num", Less | Equal | Greater}};
  bool orUnordered = relation.ends_with('u');
  relation.resize(relation.size() - orUnordered);
  if (!accepted.contains(relation))
    return nullptr;
  return [type, wanted = accepted.at(relation) | (orUnordered ? Unordered : 0)](const Sources &in,
                                                                                bool &) {
    auto order = [](auto a, auto b) {
      return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
    };
    auto holds = [&](unsigned shift) -> uint64_t {
      return (wanted &
              (type.kind == 'f'
                   ? order(toFloat(in[0] >> shift, type.bits), toFloat(in[1] >> shift, type.bits))
                   : order(toInteger(in[0], type), toInteger(in[1], type)))) != 0;
    };
    return type.isPair ? holds(0) | holds(16) << 1 : holds(0);
  };
}

Computation conversion(const Modifiers &modifiers, Type to, Type from) {
  using Rounding = double (*)(double);
  static const std::map<std::string, Rounding> roundings{
      {"rn", [](double value) { return value; }},
      {"rni", [](double value) { return std::nearbyint(value); }},
      {"rzi", [](double value) { return std::trunc(value); }},
      {"rmi", [](double value) { return std::floor(value); }},
      {"rpi", [](double value) { return std::ceil(value); }}};
  std::string mode = modifiers.empty() ? "rn" : modifiers.front();
  if (!roundings.contains(mode))
    return nullptr;
  return [=, round = roundings.at(mode)](const Sources &in, bool &) -> uint64_t {
    if (from.kind != 'f') {
      Wide whole = toInteger(in[0], from);
      double value = to.bits == 32 ? static_cast<float>(whole) : static_cast<double>(whole);
      return to.kind == 'f' ? toBits(value, to.bits) : extend(whole, to);
    }
    double value = round(toFloat(in[0], from.bits));
    if (to.kind == 'f')
      return toBits(value, to.bits);
    Wide limit = Wide{1} << (to.bits - (to.kind == 's'));
    return std::isnan(value) ? 0
                             : std::clamp<Wide>(static_cast<Wide>(std::clamp(value, -1e30, 1e30)),
                                                to.kind == 's' ? -limit : 0, limit - 1);
  };
}

Computation find(const std::string &opcode, const Modifiers &modifiers,
                 const std::vector<Type> &types) {
  if (opcode == "membar" || opcode == "fence")
    return [](const Sources &, bool &) { return 0; };
  Type type = types.at(0);
  if (opcode == "selp")
    return [](const Sources &in, bool &) { return in[2] & 1 ? in[0] : in[1]; };
  if (opcode == "setp")
    return modifiers.size() == 1 ? comparison(modifiers.front(), type) : nullptr;
  if (opcode == "cvt")
    return conversion(modifiers, type, types.at(1));
  if (type.kind == 'f')
    return onFloats(opcode, type);
  for (const char *start : {"add", "sub", "mul", "mad"})
    if (opcode == start || opcode == start + std::string("c"))
      return onSums(opcode, modifiers, type);
  Computation found = onIntegers(opcode, type);
  return found ? found : onBits(opcode, modifiers, type);
}

} // namespace

Computation findComputation(const std::string &opcode, const Modifiers &modifiers,
                            const std::vector<Type> &types) {
  if (Computation found = find(opcode, modifiers, types))
    return found;
  throw Fault(invalidPtx, "the stand-in driver does not know this form of " + opcode);
}

} // namespace passlight::test::ptx
