#include "experiments/report/page.hpp"

namespace ferrel::detail {
namespace {

constexpr std::string_view page =
#include <report_page.inc>
    ;

constexpr std::string_view data_mark = "{{data}}";

}  // namespace

std::string page_around(std::string_view json) {
  const std::size_t place = page.find(data_mark);
  std::string html(page.substr(0, place));
  // In JSON a '<' stands only inside strings. Without any, no name can end the script or begin a comment.
  for (const char letter : json) letter == '<' ? html += "\\u003c" : html += letter;
  return html += page.substr(place + data_mark.size());
}

}  // namespace ferrel::detail
