#pragma once

namespace pgsbayes {

// The machine's memory in bytes, or infinity if the system will not say.
double physical_memory();

}  // namespace pgsbayes
