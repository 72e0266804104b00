#pragma once

// Compiles a leaf function once for AVX2 and once for any x86-64; the loader picks. Clang cannot clone templates, and
// sanitizers are not ready when the loader picks.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define LOADLINE_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define LOADLINE_VECTORISED
#endif
