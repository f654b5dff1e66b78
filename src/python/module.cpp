// wmark._native. Its functions are described in python/wmark/_native.pyi.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <deque>

#include "cli/program.hpp"
#include "embed/fed_flags.hpp"
#include "input/paths.hpp"
#include "input/tables/catalog.hpp"
#include "output/json_writer.hpp"
#include "output/parquet_row_writer.hpp"
#include "python/host.hpp"
#include "spread/pieces.hpp"

namespace wmark {
namespace {

Words texts_of(nb::handle list) {
  Words texts;
  for (const nb::handle bytes : list) texts.push_back(text_of(bytes));
  return texts;
}

nb::list list_of(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(as_bytes(text));
  return list;
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](ErrorKind kind, const char* message) {
    const nb::object type =
        nb::module_::import_("wmark._errors").attr("BY_CODE")[nb::int_(static_cast<int>(kind))];
    PyErr_SetObject(type.ptr(), as_str(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error.kind(), error.what());
  } catch (const InputFault& fault) {
    raise(ErrorKind::bad_data, fault.what());
  }
}

// One command's words and the tables that they name. Its methods are for one call each.
class Call {
 public:
  Call(const nb::list& words, const nb::dict& tables) : words_(texts_of(words)) {
    for (const auto [name, table] : tables) {
      tables_.emplace_back(nb::cast<std::string>(name), source_of(table));
    }
  }

  nb::tuple execute() {
    return printed([&](Console& console) { wmark::execute(words_, console); });
  }
  void check() {
    run([&](Console& console) { check_spreadable(words_, console); });
  }
  nb::bytes outline() {
    std::string outline;
    run([&](Console& console) { outline = outline_piece(words_, console); });
    return as_bytes(outline);
  }
  nb::list starts(const nb::list& outlines) {
    std::vector<std::string> texts = texts_of(outlines);
    run([&](Console& console) { texts = starts_of_pieces(words_, texts, console); });
    return list_of(texts);
  }
  nb::bytes tally(const nb::bytes& start, std::optional<Duration> lateness) {
    std::string text = text_of(start);
    run([&](Console& console) {
      text = tally_piece(words_, text, lateness.value_or(kNever), console);
    });
    return as_bytes(text);
  }
  nb::list scatter(const nb::bytes& start, size_t buckets) {
    const std::string saved = text_of(start);
    std::vector<Parcel> parcels;
    run([&](Console& console) { parcels = scatter_piece(words_, saved, buckets, console); });
    nb::list list;
    for (Parcel& parcel : parcels) {
      list.append(nb::make_tuple(parcel.bucket, as_bytes(std::exchange(parcel.events, {}))));
    }
    return list;
  }
  template <auto Print>
  nb::tuple print(const nb::iterator& parts) {
    const auto next = [&] {
      const nb::gil_scoped_acquire gil;
      return text_of(nb::module_::import_("builtins").attr("next")(parts, nb::bytes("")));
    };
    return printed([&](Console& console) { Print(words_, next, console); });
  }

 private:
  void run(const std::function<void(Console&)>& work) {
    host_.run([&](Console& console) {
      std::deque<MountedTable> mounted;
      for (auto& [name, table] : tables_) mounted.emplace_back(name, std::move(table));
      work(console);
    });
  }
  nb::tuple printed(const std::function<void(Console&)>& work) {
    run(work);
    return nb::make_tuple(host_.take_text(), host_.take_columns());
  }

  Words words_;
  std::vector<std::pair<std::string, std::unique_ptr<TableSource>>> tables_;
  Host host_;
};

class PythonJob {
 public:
  explicit PythonJob(const nb::list& flags) {
    host_.run([&, words = texts_of(flags)](Console& console) {
      job_.emplace(read_fed_job(words, console), console.out, console.environment);
    });
  }

  nb::list add(nb::handle table) {
    std::unique_ptr<TableSource> source = source_of(table);
    return rows_of([&] { job_->add(std::move(source)); });
  }
  nb::list publish_corrections() {
    return rows_of([&] { job_->publish_corrections(); });
  }
  nb::list seal_through(Time time) {
    return rows_of([&] { job_->seal_through(time); });
  }
  nb::list finish() {
    return rows_of([&] { job_->finish(); });
  }
  nb::bytes summary() {
    host_.run([&](Console& console) {
      const Style style;
      JsonWriter json(console.out, style);
      json.begin_object().counters(job_->counters());
      json.key("watermark").time(job_->watermark()).end_object();
      console.out.flush();
    });
    return host_.take_text();
  }

 private:
  nb::list rows_of(const std::function<void()>& work) {
    host_.run([&](Console&) { work(); });
    return host_.take_columns();
  }

  Host host_;
  std::optional<FedJob> job_;
};

}  // namespace
}  // namespace wmark

NB_MODULE(_native, module) {
  using namespace wmark;
  set_table_opener(open_with_pyarrow);
  set_parquet_encoder_maker(make_pyarrow_encoder);
  nb::register_exception_translator(raise_in_python);
  module.attr("VERSION") = WMARK_VERSION;

  module.def("main", [](const nb::list& words) {
    const Words texts = texts_of(words);
    const nb::gil_scoped_release no_gil;
    return run_program(texts);
  });
  module.def("expand_paths", [](const nb::list& paths) {
    return list_of(names_of(expand_sources(sources_at(texts_of(paths)), {})));
  });

  nb::class_<Call>(module, "Call")
      .def(nb::init<const nb::list&, const nb::dict&>())
      .def("execute", &Call::execute)
      .def("check_spreadable", &Call::check)
      .def("outline", &Call::outline)
      .def("starts", &Call::starts)
      .def("tally", &Call::tally, nb::arg("start"), nb::arg("lateness").none())
      .def("print_tallies", &Call::print<print_tallies>)
      .def("scatter", &Call::scatter)
      .def("print_bucket", &Call::print<print_bucket>);

  nb::class_<PythonJob>(module, "Job")
      .def(nb::init<const nb::list&>())
      .def("add", &PythonJob::add)
      .def("publish_corrections", &PythonJob::publish_corrections)
      .def("seal_through", &PythonJob::seal_through)
      .def("finish", &PythonJob::finish)
      .def("summary", &PythonJob::summary);
}
