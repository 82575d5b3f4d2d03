#include "experiments/report/page.hpp"

#include "experiments/embedded.hpp"

namespace ferrel::detail {

std::string page_around(std::string_view json) {
  auto files = embedded_files("report/page");
  std::string html(files.extract("page").mapped());
  const auto fill = [&](std::string_view mark, std::string_view text) {
    html.replace(html.find(mark), mark.size(), text);
  };
  fill("{{css}}", files.extract("style").mapped());
  std::string scripts;
  for (const auto& [name, script] : files) scripts += script;
  fill("{{js}}", scripts);

  // In JSON a '<' stands only inside strings. Without any, no name can end the script or begin a comment.
  std::string data;
  for (const char letter : json) letter == '<' ? data += "\\u003c" : data += letter;
  fill("{{data}}", data);
  return html;
}

}  // namespace ferrel::detail
