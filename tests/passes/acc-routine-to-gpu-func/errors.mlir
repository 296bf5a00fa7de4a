// RUN: passlight-opt %s --split-input-file --acc-routine-to-gpu-func --verify-diagnostics=only-expected

acc.routine @r func(@logged) seq
func.func private @write_to_log()
func.func @logged() attributes {acc.routine_info = #acc.routine_info<[@r]>} {
  // expected-error @+1 {{Unsupported call in acc routine: @write_to_log is not a routine}}
  func.call @write_to_log() : () -> ()
  return
}

// -----

acc.routine @inner_seq func(@inner) seq nohost
acc.routine @outer_seq func(@outer) seq
func.func @inner() attributes {acc.routine_info = #acc.routine_info<[@inner_seq]>} {
  return
}
func.func @outer() attributes {acc.routine_info = #acc.routine_info<[@outer_seq]>} {
  // expected-error @+1 {{the host calls @inner, which is a nohost routine}}
  func.call @inner() : () -> ()
  return
}
func.func @host() {
  func.call @outer() : () -> ()
  return
}
