/* What differs between the builds of MarkingPass.cpp. */

#ifdef CRASHES
static const char *volatile *volatile nowhere;
const char *markText(void) { return *nowhere; }
#else
const char *markText(void) { return MARK; }
#endif
const char *const pluginVersion = VERSION;

#ifdef NEEDS_OLD_SYMBOL
void goneFromMlir(void) __asm__("_ZN4mlir4goneEv");
void useWhatIsGone(void) { goneFromMlir(); }
#endif
