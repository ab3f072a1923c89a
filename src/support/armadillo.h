#pragma once

// Every file takes Armadillo from here, so that all of them see one configuration.
#include <RcppArmadillo.h>
