#include "couplers/budgets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "components/common/fields.hpp"
#include "couplers/budgets.kernels.hpp"
#include "couplers/host_state.hpp"

namespace ferrel::detail {
namespace {

constexpr std::array air_fields{fields::dry_air_mass,  fields::humidity_mixing_ratio, fields::air_temperature,
                                fields::eastward_wind, fields::northward_wind,        fields::surface_geopotential};

constexpr std::array budget_names{"dry_mass", "water", "energy"};

bool changes_air(const FieldDeclaration& field) {
  return writes(field.verb) && std::ranges::find(air_fields, field.name, &FieldKind::name) != air_fields.end();
}

double area_of(const Plan& plan) {
  if (plan.box() == nullptr) return plan.surroundings.services.get<Planet>().area();
  double area = 1;
  for (const Axis& axis : plan.box()->horizontal)
    area *= std::accumulate(axis.weights.begin(), axis.weights.end(), 0.0);
  return area;
}

}  // namespace

Budgets::Budgets(const Plan& plan, const Wiring& wiring, Device& device)
    : plan_(plan), opened_(on_host<std::int64_t>({plan.clock->elapsed().count()})), reduction_(device) {
  const Grid& grid = *plan.surroundings.grid;
  const Shape row{1, grid.columns()};
  std::vector<double> weights = grid.area;
  const double area = area_of(plan);
  for (double& weight : weights) weight /= area;
  weights_ = constant<double>(device, row, weights);

  for (const FieldKind& kind : air_fields) {
    if (const Wire* wire = wiring.find(std::string(kind.name))) air_.push_back(wire->field.field);
  }
  if (air_.size() < air_fields.size()) air_.clear();

  const auto blank = [&](Shape shape, const std::shared_ptr<const Space>& space) {
    const Field<double> field(AnyField(ValueType::f64, shape, space));
    field.allocate(device);
    fill(field, 0);
    return field;
  };
  const auto triple = [&] { return Triple{blank(row, grid.space), blank(row, grid.space), blank(row, grid.space)}; };
  initial_ = triple();
  held_ = triple();
  if (!air_.empty()) measure(initial_);

  for (std::size_t member = 0; member < plan.members.size(); ++member) {
    const Declaration& declared = *plan.members[member].declared;
    Account& account = accounts_.emplace_back();
    account.changes_air = !air_.empty() && std::ranges::any_of(declared.fields(), changes_air);
    account.holds_rates =
        !wiring.exchanges(member).tendencies.empty() || plan.members[member].component->runs_between();
    if (account.changes_air) account.gain = triple();
    for (const BudgetTerm& term : declared.budget_terms()) {
      account.terms.push_back(blank(term.field.shape(), term.field.space()));
      if (term.is_store) combine(term.field, account.terms.back(), 0, 1);
    }
  }
}

void Budgets::measure(const Triple& gain) const {
  with_real(air_[0].type(), [&]<class Real>(Real) {
    const auto air = [&](int i) { return air_[i].view<const Real>(); };
    weights_.device().launch({weights_.shape().columns},
                             MeasureAir<Real>{air(0),
                                              air(1),
                                              air(2),
                                              air(3),
                                              air(4),
                                              air(5),
                                              {held_[0], held_[1], held_[2]},
                                              {gain[0], gain[1], gain[2]},
                                              Thermodynamics<double>::of(plan_.surroundings.services.get<Planet>())});
  });
}

void Budgets::account(std::size_t member, Duration length) const {
  const Account& account = accounts_[member];
  if (length == Duration{0} && !account.holds_rates) return;
  if (account.changes_air) measure(account.gain);
  // Held rates and work between runs act a step at a time; any other component does its whole period's work when it
  // runs.
  const Duration covered = account.holds_rates ? plan_.clock->step() : length;
  const std::vector<BudgetTerm>& terms = plan_.members[member].declared->budget_terms();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (!terms[i].is_store) combine(terms[i].field, account.terms[i], 1, seconds(covered));
  }
}

std::vector<StateField> Budgets::state() const {
  std::vector<StateField> fields{{"budgets.opened", StateKind::coupler, "us", opened_}};
  const auto add = [&](const std::string& name, const AnyField& field) {
    fields.push_back({"budgets." + name, StateKind::coupler, "", field});
  };
  const auto add_triple = [&](const std::string& name, const Triple& triple) {
    for (std::size_t i = 0; i < triple.size(); ++i) add(fmt::format("{}_{}", name, budget_names[i]), triple[i]);
  };
  add_triple("initial", initial_);
  add_triple("present", held_);
  for (std::size_t member = 0; member < accounts_.size(); ++member) {
    const Account& account = accounts_[member];
    const std::string& name = plan_.members[member].name();
    if (account.changes_air) add_triple(name + ".gain_of", account.gain);
    for (std::size_t i = 0; i < account.terms.size(); ++i) add(fmt::format("{}.term_{}", name, i), account.terms[i]);
  }
  return fields;
}

double Budgets::global_mean(const AnyField& field) const {
  const bool is_by_column = field.space() || field.shape().columns > 1;
  reduction_.sum(field, is_by_column ? weights_ : Field<const double>{});
  return reduction_.value(CopyFor::health);
}

BudgetLine Budgets::line_of(std::size_t member, Budget budget) const {
  const Account& account = accounts_[member];
  const double elapsed = seconds(std::max(plan_.clock->elapsed() - Duration(opened_(0, 0)), plan_.clock->step()));
  BudgetLine line{.component = plan_.members[member].name()};
  if (account.changes_air) line.change = global_mean(account.gain[static_cast<int>(budget)]) / elapsed;
  const std::vector<BudgetTerm>& terms = plan_.members[member].declared->budget_terms();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const BudgetTerm& term = terms[i];
    if (term.budget != budget) continue;
    if (term.is_store) {
      line.change += term.factor * (global_mean(term.field) - global_mean(account.terms[i])) / elapsed;
    } else {
      line.fluxes.emplace_back(term.label, term.factor * global_mean(account.terms[i]) / elapsed);
      line.residual -= line.fluxes.back().second;
    }
  }
  line.residual += line.change;
  return line;
}

std::vector<BudgetReport> Budgets::report() const {
  std::vector<BudgetReport> reports{
      {budget_names[0], "kg m-2 s-1"}, {budget_names[1], "kg m-2 s-1"}, {budget_names[2], "W m-2"}};
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const auto budget = static_cast<Budget>(i);
    reports[i].since = plan_.clock->date_at(Duration(opened_(0, 0)));
    reports[i].initial = global_mean(initial_[i]);
    reports[i].present = global_mean(held_[i]);
    for (std::size_t member = 0; member < accounts_.size(); ++member) {
      const auto& terms = plan_.members[member].declared->budget_terms();
      if (accounts_[member].changes_air || std::ranges::find(terms, budget, &BudgetTerm::budget) != terms.end()) {
        reports[i].lines.push_back(line_of(member, budget));
      }
    }
  }
  if (plan_.box() != nullptr) std::erase_if(reports, [](const BudgetReport& report) { return report.lines.empty(); });
  return reports;
}

}  // namespace ferrel::detail
