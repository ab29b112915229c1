#pragma once

// Marks a function that runs once for a model or a fit, in a file that is otherwise compiled for speed. It is then
// compiled for size, which together takes some kilobytes off the download.
#ifdef __EMSCRIPTEN__
#define MODENET_SET_UP [[clang::minsize]]
#else
#define MODENET_SET_UP
#endif
