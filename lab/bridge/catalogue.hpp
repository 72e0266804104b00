#pragma once

#include "report/json.hpp"

namespace loadline::lab {

/// The library's records, from which the page makes its forms.
Json catalogue();

}  // namespace loadline::lab
