/* What differs between the builds of MarkingPass.cpp. */

const char *const markText = MARK;
const char *const pluginVersion = VERSION;

#ifdef NEEDS_OLD_SYMBOL
void goneFromMlir(void) __asm__("_ZN4mlir4goneEv");
void useWhatIsGone(void) { goneFromMlir(); }
#endif
