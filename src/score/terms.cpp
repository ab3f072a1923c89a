#include "score/terms.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "genotypes/calls.h"
#include "model/draws.h"

namespace pgsbayes {
namespace {

using ByDosage = std::array<double, 3>;

double square(double x) { return x * x; }

// The mean under Hardy-Weinberg proportions.
double mean_of(const ByDosage& values, double freq) {
  return square(1 - freq) * values[0] + 2 * freq * (1 - freq) * values[1] +
         square(freq) * values[2];
}

ByDosage squared_terms(double factor, double origin) {
  return {factor * square(origin), factor * square(1 - origin), factor * square(2 - origin)};
}

CallValues by_call(const ByDosage& values, double missing, const RowContext& context) {
  CallValues out{};
  out[kZero] = values[context.swapped ? 2 : 0];
  out[kOne] = values[1];
  out[kTwo] = values[context.swapped ? 0 : 2];
  out[kMissing] = context.any_missing ? missing : 0;
  return out;
}

CallValues score_values(const ByDosage& values, const RowContext& context) {
  const double mean = mean_of(values, context.freq);
  const double shift = context.center ? mean : 0;
  return by_call({values[0] - shift, values[1] - shift, values[2] - shift}, mean - shift, context);
}

}  // namespace

std::vector<Column> WeightSet::columns() const {
  std::vector<Column> columns;
  if (weight != nullptr) {
    columns.push_back({Sum::kScore, by_dosage != nullptr ? Shape::kBent : Shape::kStraight});
  }
  if (if_missing != nullptr) columns.push_back({Sum::kMissed, Shape::kOnlyMissing});
  if (post_sd == nullptr) return columns;
  if (draws == nullptr) {
    columns.push_back({Sum::kVariance, Shape::kSquare});
    columns.push_back({Sum::kSlack, Shape::kOnlyMissing});
    columns.push_back({Sum::kSpread, Shape::kOnlyMissing});
  } else {
    columns.push_back({Sum::kVariance, Shape::kOnlyMissing});
    columns.insert(columns.end(), draw_count, {Sum::kDraws, Shape::kStraight});
  }
  return columns;
}

LostTerms lost_terms(double weight, double post_sd, double freq, bool center, bool filled) {
  const double f = std::isnan(freq) ? 0.5 : freq;
  const double origin = center ? 2 * f : 0;
  ByDosage terms = squared_terms(square(post_sd), origin);
  const double mean = mean_of(terms, f);
  // With no frequency the centre itself is unknown, so the dosage may be 2 away from it.
  const double worst = std::isnan(freq) ? 4 * square(post_sd) : std::max(terms[0], terms[2]);
  for (double& term : terms) term = square(term - mean);
  const double dosage_error = 2 * f * (1 - f) + (filled ? 0 : square(2 * f - origin));
  return {mean + dosage_error * square(weight), worst - mean, mean_of(terms, f)};
}

CallValues* write_values(const WeightSet& set, const RowContext& context, CallValues* out,
                         std::size_t stride) {
  const auto put = [&](const CallValues& values) {
    // With no frequency a row can be neither centred nor filled, so it counts as absent.
    *out = std::isnan(context.freq) ? CallValues{} : values;
    out += stride;
  };
  const double origin = context.center ? 2 * context.freq : 0;
  const double weight = set.weight != nullptr ? set.weight[context.row] : 0;
  if (set.by_dosage != nullptr) {
    const double* values = set.by_dosage + 3 * context.row;
    put(score_values({values[0], values[1], values[2]}, context));
  } else if (set.weight != nullptr) {
    put(score_values({0, weight, 2 * weight}, context));
  }
  if (set.if_missing != nullptr) put(by_call({}, set.if_missing[context.row], context));
  if (set.post_sd == nullptr) return out;

  const double sd = set.post_sd[context.row];
  const LostTerms lost = context.any_missing
                             ? lost_terms(weight, sd, context.freq, context.center, true)
                             : LostTerms{};
  if (set.draws == nullptr) {
    put(by_call(squared_terms(square(sd), origin), lost.expected, context));
    put(by_call({}, lost.slack, context));
    put(by_call({}, lost.spread, context));
    return out;
  }
  put(by_call({}, lost.expected, context));
  const CallValues unit = score_values({0, 1, 2}, context);
  const std::uint8_t* draws =
      set.draws + kDrawBytes * set.draw_count * (set.draw_index[context.row] - 1);
  for (std::size_t k = 0; k < set.draw_count; ++k) {
    const double draw = load_draw(draws + kDrawBytes * k);
    put({draw * unit[0], draw * unit[1], draw * unit[2], draw * unit[3]});
  }
  return out;
}

}  // namespace pgsbayes
