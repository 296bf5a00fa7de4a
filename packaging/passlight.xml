<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-mlir">
    <comment>MLIR program</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.mlir"/>
  </mime-type>
  <mime-type type="application/x-mlir-bytecode">
    <comment>MLIR bytecode</comment>
    <magic><match type="string" offset="0" value="ML\357R"/></magic>
    <glob pattern="*.mlirbc"/>
  </mime-type>
  <mime-type type="application/x-passlight-workspace">
    <comment>Passlight workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="passlight"/>
    <glob pattern="*.passlight"/>
  </mime-type>
</mime-info>
