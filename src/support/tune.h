#pragma once
#include <cstdlib>
#include <string>
inline double tune(const char* name, double fallback) {
  const char* v = std::getenv((std::string("T_") + name).c_str());
  return v ? std::atof(v) : fallback;
}
