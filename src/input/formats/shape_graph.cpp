#include "input/formats/shape_graph.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace wmark {
namespace {

// Keys that are data, such as ids, would add edges without end.
constexpr size_t kMostEdges = 8192;
constexpr size_t kMostEdgesOfState = 24;

}  // namespace

bool ShapeGraph::learn(std::string_view line, const std::vector<JsonValue>& values) {
  if (!claim_fields(values)) return false;
  is_analysed_ = false;
  const size_t edges_before = edges_;
  bool has_widened = false;
  StateId state = kStart;
  const char* fixed_from = line.data();
  for (const JsonValue& value : values) {
    const bool is_string = value.text[0] == '"';
    const std::string_view varying =
        is_string ? value.text.substr(1, value.text.size() - 2) : value.text;
    // The closing quote is the first of the next fixed bytes, so a state knows if one is due.
    Edge* const edge = add_edges(state, {fixed_from, varying.data()},
                                 is_string ? ShapeStep::Value::string : ShapeStep::Value::literal,
                                 varying.size(), value.place + (is_string ? 's' : 'l'));
    if (edge == nullptr) return edges_ != edges_before;
    if (is_string && edge->fields.empty() && !value.fields.empty()) edge->step.require_ascii(true);
    edge->fields = value.fields;
    if (state == kStart) edge->leading_space = static_cast<uint32_t>(line.find('{'));
    has_widened |= is_string && admit_string(*edge, varying);
    state = edge->target;
    fixed_from = varying.data() + varying.size();
  }
  const std::string_view tail(fixed_from, line.data() + line.size());
  if (Edge* const edge = add_edges(state, tail, ShapeStep::Value::none, 0, ""))
    edge->trailing_space = static_cast<uint32_t>(line.size() - 1 - trim_end(line).size());
  return edges_ != edges_before || has_widened;
}

// Escapes, and a wanted string's encoding, cost extra checks, so an edge allows them only once it
// has met them. Returns whether that is now.
bool ShapeGraph::admit_string(Edge& edge, std::string_view text) {
  const bool has_new_escapes = !edge.step.has_escapes && text.contains('\\');
  if (has_new_escapes) {
    edge.step.has_escapes = true;
    for (const size_t field : edge.fields) fields_[field].has_escapes = true;
  }
  if (!edge.step.is_ascii || is_ascii(text)) return has_new_escapes;
  edge.step.require_ascii(false);
  gives_only_ascii_ = false;
  return true;
}

bool ShapeGraph::claim_fields(const std::vector<JsonValue>& values) {
  for (const JsonValue& value : values) {
    for (const size_t field : value.fields) {
      JsonPaths::Path& path = fields_[field].path;
      if (path == JsonPaths::kUnwanted) path = value.path;
      if (path != value.path) return false;
    }
  }
  return !values.empty();
}

ShapeGraph::StateId ShapeGraph::state_named(const std::string& name) {
  if (name.empty()) return kEnd;
  const auto [entry, is_new] = by_name_.try_emplace(name, static_cast<StateId>(states_.size()));
  if (is_new) states_.emplace_back();
  return entry->second;
}

// Fixed bytes that are too many for one step get states of their own on the way.
ShapeGraph::Edge* ShapeGraph::add_edges(StateId from, std::string_view fixed,
                                        ShapeStep::Value value, size_t length,
                                        const std::string& place) {
  while (fixed.size() > ShapeStep::kMostFixed) {
    const std::string_view part = fixed.substr(0, ShapeStep::kMostFixed);
    const Edge* const edge = add_edge(from, part, ShapeStep::Value::none, 0,
                                      std::to_string(from).append(1, ' ').append(part));
    if (edge == nullptr) return nullptr;
    from = edge->target;
    fixed.remove_prefix(part.size());
  }
  return add_edge(from, fixed, value, length, place);
}

ShapeGraph::Edge* ShapeGraph::add_edge(StateId from, std::string_view fixed, ShapeStep::Value value,
                                       size_t length, const std::string& place) {
  for (Edge& edge : states_[from].edges) {
    if (edge.step.value == value && edge.fixed == fixed) return &edge;
  }
  if (edges_ == kMostEdges || states_[from].edges.size() == kMostEdgesOfState) {
    is_full_ = true;
    return nullptr;
  }
  ++edges_;
  const StateId target = state_named(place);
  std::vector<Edge>& edges = states_[from].edges;
  edges.push_back({ShapeStep(fixed, value, length), std::string(fixed), target});
  return &edges.back();
}

std::vector<ShapeGraph::StateId> ShapeGraph::reached_without(size_t field) const {
  std::vector<StateId> finished;
  std::vector<bool> is_seen(states_.size());
  std::vector<std::pair<StateId, size_t>> path{{kStart, 0}};  // Each with its next edge.
  while (!path.empty()) {
    const std::vector<Edge>& edges = states_[path.back().first].edges;
    if (path.back().second == edges.size()) {
      finished.push_back(path.back().first);
      path.pop_back();
      continue;
    }
    const Edge& edge = edges[path.back().second++];
    if (is_seen[edge.target] || std::ranges::count(edge.fields, field) > 0) continue;
    is_seen[edge.target] = true;
    path.emplace_back(edge.target, 0);
  }
  return finished;
}

void ShapeGraph::analyse() {
  if (std::exchange(is_analysed_, true)) return;
  for (size_t field = 0; field < fields_.size(); ++field)
    fields_[field].may_be_absent = std::ranges::count(reached_without(field), kEnd) > 0;
  order_ = reached_without(fields_.size());
  std::erase(order_, kEnd);
  std::ranges::reverse(order_);
}

void ShapeGraph::sort_edges() {
  for (State& state : states_) {
    if (state.edges.size() < 2) continue;
    // One pass for each block is enough, and edges that are about as common stay as they are.
    for (size_t at = state.edges.size() - 1; at > 0; --at) {
      if (state.edges[at].matches > state.edges[at - 1].matches * 5 / 4)
        std::swap(state.edges[at], state.edges[at - 1]);
    }
    for (Edge& edge : state.edges) edge.matches -= edge.matches / 8;
  }
}

}  // namespace wmark
