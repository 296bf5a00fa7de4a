// RUN: not their-opt %s --load-pass-plugin lib.so --cse -p 'builtin.module(func.func(cse{a=1 b={x "y"}}))' \
// RUN:   | mlir-opt --canonicalize="top-down" --allow-unregistered-dialect
func.func @f(%a: i32)
// -----
