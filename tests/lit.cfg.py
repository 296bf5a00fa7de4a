"""Configures the lit tests, which try the built programs from outside."""

import os
import sys

import lit.formats

build = lit_config.params["build"]
llvm = lit_config.params["llvm"]

config.name = "Passlight"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests", "lit")
config.environment["PATH"] = os.pathsep.join([f"{build}/bin", f"{llvm}/bin", os.environ["PATH"]])
config.environment["POCL_CACHE_DIR"] = os.path.join(build, "tests", "pocl-cache")
config.environment["XDG_CONFIG_HOME"] = os.path.join(build, "tests", "config")
config.environment.update({key: value for key, value in os.environ.items() if key.endswith("SAN_OPTIONS")})
if lit_config.params.get("sanitizers") == "ON":
    config.available_features.add("sanitizers")
    # The stand-in drivers can then take more than the usual minute.
    config.environment["RUN_SECONDS"] = "600"
config.substitutions += [
    ("%tools", os.path.join(config.test_source_root, "tools")),
    ("%examples", os.path.join(os.path.dirname(config.test_source_root), "resources", "examples")),
    ("%bench", os.path.join(os.path.dirname(config.test_source_root), "bench")),
    ("%bin", os.path.join(build, "bin")),
    ("%lib", os.path.join(build, "lib")),
    ("%llvm", llvm),
    ("%{python}", sys.executable),
    (
        "%with-test-driver",
        f"env ZE_ENABLE_ALT_DRIVERS={build}/lib/libze_test_driver.so"
        f" LD_LIBRARY_PATH={build}/lib/cuda-stand-in"
        " ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1",
    ),
]
