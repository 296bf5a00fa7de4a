#include "core/runtime/cuda/StreamGate.h"

#include <array>
#include <atomic>

namespace passlight::runtime::cuda {

constexpr const char *gatePtx = R"(
.version 7.3
.target sm_70
.address_size 64
.visible .entry passlight_gate(.param .u64 word, .param .u32 wanted)
{
  .reg .pred %p<2>;
  .reg .b32 %r<3>;
  .reg .b64 %rd<1>;
  ld.param.u64 %rd0, [word];
  ld.param.u32 %r0, [wanted];
  mov.u32 %r1, 0;
POLL:
  ld.volatile.global.u32 %r2, [%rd0];
  add.u32 %r1, %r1, 1;
  setp.ne.u32 %p0, %r2, %r0;
  setp.lt.u32 %p1, %r1, 1000;
  and.pred %p0, %p0, %p1;
  @%p0 bra POLL;
  ret;
}
)";

StreamGate::StreamGate() {
  std::string action = "prepare the timing of kernels";
  Handle made = nullptr;
  cu.check(cu.cuModuleLoadDataEx(&made, gatePtx, 0, nullptr, nullptr), action);
  module.reset(made);
  cu.check(cu.cuModuleGetFunction(&kernel, made, "passlight_gate"), action);
  cu.check(cu.cuMemAllocHost(&made, sizeof closings), action);
  word.reset(made);
  open();
}

void StreamGate::close() {
  void *address = word.get();
  std::array<void *, 2> arguments{static_cast<void *>(&address), &++closings};
  cu.check(cu.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr),
           "start a launch");
}

void StreamGate::open() { std::atomic_ref(*static_cast<uint32_t *>(word.get())).store(closings); }

} // namespace passlight::runtime::cuda
