#include "io/initial/named_file.hpp"

#include "framework/component/input_file.hpp"

namespace ferrel::detail {

NamedFile::NamedFile(Options& options, const Services& services)
    : name_(options.text("file").help("Beside the experiment or in the data folder").required()) {
  const std::string where = options.where("file");
  place_ = (where.empty() ? "" : where + ": ") + options.owner() + ": ";
  if (!options.has("file")) return;
  try {
    const InputFile file = find_input_file(name_, where, services);
    path_ = file.path;
    options.pin("file", Setting::scalar(file.pinned));
  } catch (const InputError& error) {
    absence_ = error.what();
    options.faults().warn(where, options.owner() + ": " + absence_ + " Only a restart can do without it.");
  }
}

}  // namespace ferrel::detail
