// In a build without Graphviz, the other tests pass over their DOT files. This counts that as a skipped test.
#include "support/support.hpp"

TEST_CASE("DOT files are read" * doctest::skip()) { FAIL("this build has no Graphviz"); }
