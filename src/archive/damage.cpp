#include "wheelaudit/archive/damage.hpp"

#include "wheelaudit/archive/zip_directory.hpp"
#include "wheelaudit/model/limits.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/model/unicode.hpp"

namespace wheelaudit {

namespace {

std::string sample(Source& file, std::uint64_t offset, std::uint64_t most) {
  return std::string(as_text(file.read(offset, std::min(most, file.size() - offset), "sample").bytes()));
}

// In compressed data one byte in 256 is a line feed, and hardly any follows a carriage return.
bool has_only_crlf(std::string_view head) {
  size_t line_feeds = 0;
  for (size_t at = head.find('\n'); at != std::string_view::npos; at = head.find('\n', at + 1), ++line_feeds)
    if (at == 0 || head[at - 1] != '\r') return false;
  return line_feeds >= 2;
}

}  // namespace

std::string guess_format(std::string_view head) {
  if (head.starts_with(gzip_magic)) return "a gzip file, perhaps an sdist";
  if (head.starts_with("\177ELF")) return "an ELF file";
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  const std::string text = lower(trim(head.substr(0, 1024)));
  if (text.starts_with('<') && (mentions(text, "html") || mentions(text, "<body"))) return "an HTML page";
  if (text.starts_with('<')) return "an XML document, perhaps a server's error message";
  if (text.starts_with('{')) return "a JSON document, perhaps a server's error message";
  return "";
}

Problem diagnose_damage(Source& file, std::string_view reason) {
  const auto corrupt_because = [](std::string message, std::string_view help = download_again) {
    return Problem{Problem::Kind::corrupt, "", std::move(message), std::string(help)};
  };
  if (file.size() == 0) return corrupt_because("the file is empty");
  const std::string head = sample(file, 0, 64 * limits::kib);
  const std::string tail =
      sample(file, file.size() - std::min(file.size(), 65 * limits::kib), 65 * limits::kib);
  const size_t first_member = head.find("PK\3\4");
  const size_t end_record = tail.rfind("PK\5\6");
  const bool has_end = end_record != std::string::npos && tail.size() - end_record >= 22;

  if (head.starts_with("version https://git-lfs"))
    return corrupt_because("this is a Git LFS pointer, not the wheel",
                           "run `git lfs pull` to fetch the real file");
  if (const std::string format = guess_format(head); !format.empty() && !has_end)
    return corrupt_because(fmt::format("this is {}, not a zip archive", format),
                           "check the address and any login or proxy, then download the wheel again");
  if (!has_end && tail.size() >= 64 && tail.find_last_not_of('\0') + 1 <= tail.size() - 64)
    return corrupt_because("the end of the file is zero-filled: a download or copy did not finish");
  if (first_member == std::string::npos && !has_end && !std::string_view("PK\3\4").starts_with(head))
    return corrupt_because("this is not a zip archive");
  if (!has_end)
    return corrupt_because(
        fmt::format("the archive is cut short: it stops after {} bytes, before its end record", file.size()),
        "download it again; if it is the same size, the upload was cut short");
  if (has_only_crlf(head))
    return corrupt_because("a text-mode copy has turned every LF into CRLF",
                           "copy it again in binary mode; for git, put `*.whl binary` in .gitattributes");
  if (first_member != 0 && first_member != std::string::npos && head[0] != '\0')
    return {Problem::Kind::ambiguous, "",
            fmt::format("{} come before the archive{}", counted(first_member, "stray byte"),
                        head.starts_with("HTTP/") ? ": HTTP headers were saved with it" : ""),
            std::string(download_again)};
  const std::uint64_t half = file.size() / 2;
  if (file.size() % 2 == 0 && head.starts_with(sample(file, half, std::min<std::uint64_t>(half, 4096))))
    return {Problem::Kind::ambiguous, "", "the file holds the archive twice", std::string(download_again)};
  const std::string hole =
      describe_hole(file, file.size() - std::min(file.size(), 4 * limits::mib), file.size());
  return corrupt_because(fmt::format("the archive is damaged: {}", hole.empty() ? reason : hole));
}

std::string describe_hole(Source& file, std::uint64_t offset, std::uint64_t end) {
  constexpr std::uint64_t shortest_hole = 256;
  std::uint64_t zeros = 0;
  const auto description = [&] {
    return fmt::format("a zero-filled hole of {} bytes at offset {}", zeros, offset - zeros);
  };
  while (offset < end) {
    for (const char byte : sample(file, offset, std::min(end - offset, limits::mib))) {
      if (byte != '\0' && zeros >= shortest_hole) return description();
      zeros = byte == '\0' ? zeros + 1 : 0;
      ++offset;
    }
  }
  return zeros >= shortest_hole ? description() : "";
}

}  // namespace wheelaudit
