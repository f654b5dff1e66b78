// wmark._native. Its functions are described in python/wmark/_native.pyi.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "cli/program.hpp"
#include "input/paths.hpp"
#include "input/tables/catalog.hpp"
#include "job/fed_job.hpp"
#include "options/invocation.hpp"
#include "output/json_writer.hpp"
#include "output/parquet_row_writer.hpp"
#include "python/host.hpp"
#include "spread/pieces.hpp"

namespace wmark {
namespace {

std::vector<std::string> texts_of(nb::handle list) {
  std::vector<std::string> texts;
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

NamedOptions options_of(const nb::dict& options) {
  NamedOptions named;
  for (const auto [name, values] : options) {
    for (const nb::handle value : values) named.emplace_back(text_of(name), text_of(value));
  }
  return named;
}

// Each is a location as bytes, or a label and a table.
std::vector<InputSource> sources_of(const nb::list& list) {
  std::vector<InputSource> sources;
  for (const nb::handle source : list) {
    if (nb::isinstance<nb::bytes>(source)) {
      sources.emplace_back(text_of(source));
    } else {
      sources.emplace_back(nb::cast<std::string>(source[0]), source_of(source[1]));
    }
  }
  return sources;
}

// A command with its sources and options. It serves one call of one method.
class Call {
 public:
  Call(const std::string& command, const nb::list& sources, const nb::dict& options)
      : command_(command_named(command)),
        arguments_(bind_options(command_, options_of(options), sources_of(sources))) {}

  nb::tuple execute() {
    host_.run([&](Console& console) { invoke(command_, std::move(arguments_), console); });
    return printed();
  }

  void check() {
    spread([](const Invocation&, Console&) {});
  }
  nb::bytes outline() {
    std::string outline;
    spread([&](const Invocation& asked, Console& console) {
      outline = outline_piece(reading_of(asked.request), console.environment);
    });
    return as_bytes(outline);
  }
  nb::list starts(const nb::list& outlines) {
    std::vector<std::string> texts = texts_of(outlines);
    spread([&](const Invocation& asked, Console& console) {
      texts = starts_of_pieces(reading_of(asked.request), texts, console.environment.notify);
    });
    return list_of(texts);
  }
  nb::bytes tally(const nb::bytes& start, std::optional<Duration> lateness) {
    std::string text = text_of(start);
    spread([&](const Invocation& asked, Console& console) {
      text = tally_piece(std::get<AuditRequest>(asked.request), text, lateness.value_or(kNever),
                         console.environment);
    });
    return as_bytes(text);
  }
  nb::tuple print_tallies(const nb::iterator& tallies) {
    spread([&](const Invocation& asked, Console& console) {
      print_result(merge_tallies(std::get<AuditRequest>(asked.request), each_of(tallies),
                                 console.environment.notify),
                   asked.presentation, console);
    });
    return printed();
  }
  nb::list scatter(const nb::bytes& start, size_t buckets) {
    const std::string saved = text_of(start);
    std::vector<Parcel> parcels;
    spread([&](const Invocation& asked, Console& console) {
      parcels = scatter_piece(std::get<StreamRequest>(asked.request).job, saved, buckets,
                              console.environment);
    });
    nb::list list;
    for (Parcel& parcel : parcels) {
      list.append(nb::make_tuple(parcel.bucket, as_bytes(std::exchange(parcel.events, {}))));
    }
    return list;
  }
  nb::tuple print_bucket(const nb::iterator& parcels) {
    spread([&](const Invocation& asked, Console& console) {
      wmark::print_bucket(std::get<StreamRequest>(asked.request).job, each_of(parcels),
                          console.out);
    });
    return printed();
  }

 private:
  // Gives the iterator's bytes one at a time, and then empty ones. It is called without the GIL.
  static std::function<std::string()> each_of(const nb::iterator& parts) {
    return [&parts] {
      const nb::gil_scoped_acquire gil;
      return text_of(nb::module_::import_("builtins").attr("next")(parts, nb::bytes("")));
    };
  }
  void spread(const std::function<void(const Invocation&, Console&)>& step) {
    host_.run([&](Console& console) {
      step(read_spread(command_, std::move(arguments_), console), console);
    });
  }
  nb::tuple printed() { return nb::make_tuple(host_.take_text(), host_.take_columns()); }

  const Command& command_;
  Arguments arguments_;
  Host host_;
};

class PythonJob {
 public:
  explicit PythonJob(const nb::dict& options) {
    host_.run([&, named = options_of(options)](Console& console) {
      job_.emplace(read_fed_job(bind_options(command_named("run"), named), console), console.out,
                   console.environment);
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
    const std::vector<std::string> texts = texts_of(words);
    const nb::gil_scoped_release no_gil;
    return run_program(texts);
  });
  module.def("expand_paths", [](const nb::list& paths) {
    return list_of(names_of(expand_sources(sources_at(texts_of(paths)), {})));
  });

  nb::class_<Call>(module, "Call")
      .def(nb::init<const std::string&, const nb::list&, const nb::dict&>())
      .def("execute", &Call::execute)
      .def("check_spreadable", &Call::check)
      .def("outline", &Call::outline)
      .def("starts", &Call::starts)
      .def("tally", &Call::tally, nb::arg("start"), nb::arg("lateness").none())
      .def("print_tallies", &Call::print_tallies)
      .def("scatter", &Call::scatter)
      .def("print_bucket", &Call::print_bucket);

  nb::class_<PythonJob>(module, "Job")
      .def(nb::init<const nb::dict&>())
      .def("add", &PythonJob::add)
      .def("publish_corrections", &PythonJob::publish_corrections)
      .def("seal_through", &PythonJob::seal_through)
      .def("finish", &PythonJob::finish)
      .def("summary", &PythonJob::summary);
}
