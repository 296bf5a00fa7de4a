// Runs named barriers on a GPU, where SPIR-V 1.2 and PTX lack them. If the whole workgroup takes
// part, a thread can wait at a plain barrier for all to come to the wait, and so past the arrival.
//
//   xegpu.nbarrier_arrive %barrier   =>
//   xegpu.nbarrier_wait %barrier          gpu.barrier

#include "core/compiler/analysis/Uniformity.h"
#include "core/compiler/passes/xegpu/Distribution.h"

namespace passlight::compiler {

bool isNamedBarrierOp(Operation *op) {
  return isa<xegpu::InitNbarrierOp, xegpu::NbarrierArriveOp, xegpu::NbarrierWaitOp>(op);
}

static bool involvesWholeWorkgroup(xegpu::InitNbarrierOp init, gpu::GPUFuncOp kernel) {
  APInt participants;
  Uniformity uniformity(kernel);
  return matchPattern(init.getParticipantThreadNum(), m_ConstantInt(&participants)) &&
         llvm::all_of(threadCountsOf(kernel),
                      [&](int64_t threads) {
                        return participants ==
                               llvm::divideCeil(threads, recordedSubgroupModel(kernel).size);
                      }) &&
         uniformity.isUniform(init.getNbarrierId()) &&
         llvm::all_of(init->getUsers(), [&](Operation *user) {
           return isNamedBarrierOp(user) && uniformity.isReachedByAll(user);
         });
}

void replaceNamedBarriers(gpu::GPUFuncOp kernel) {
  SmallVector<xegpu::InitNbarrierOp> barriers;
  kernel.walk([&](xegpu::InitNbarrierOp init) { barriers.push_back(init); });
  if (!llvm::all_of(barriers, [&](auto init) { return involvesWholeWorkgroup(init, kernel); }))
    return;
  for (xegpu::InitNbarrierOp init : barriers) {
    for (Operation *user : llvm::make_early_inc_range(init->getUsers())) {
      OpBuilder builder(user);
      if (isa<xegpu::NbarrierWaitOp>(user))
        gpu::BarrierOp::create(builder, user->getLoc());
      user->erase();
    }
    init.erase();
  }
}

} // namespace passlight::compiler
