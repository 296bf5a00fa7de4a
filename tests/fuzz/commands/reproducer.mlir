{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(cse{a=\22b\\\22})",
      verify_each: true
    }
  }
#-}
