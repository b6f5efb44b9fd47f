// ASan finds a use after return by giving out stack frames in turn from a ring. With rings of 64 KiB in place
// of 1 MiB, the thousands of short runs touch a third fewer pages.
extern "C" const char* __asan_default_options() { return "max_uar_stack_size_log=16"; }
