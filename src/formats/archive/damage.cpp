#include "wheelaudit/formats/archive/damage.hpp"

#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/formats/archive/zip_directory.hpp"

namespace wheelaudit::formats {

namespace {

constexpr CauseType<> empty_archive{"empty", "the file is empty", download_again};
constexpr CauseType<> lfs_pointer{"lfs-pointer", "this is a Git LFS pointer, not the wheel",
                                  "run `git lfs pull` to fetch the real file"};
constexpr CauseType<Text> other_format{
    "other-format", "this is {}, not a zip archive",
    "check the address and any login or proxy, then download the wheel again"};
constexpr CauseType<> zero_filled{
    "zero-filled", "the end of the file is zero-filled: a download or copy did not finish", download_again};
constexpr CauseType<> no_zip{"no-zip", "this is not a zip archive", download_again};
constexpr CauseType<Count> cut_short{
    "cut-short", "the archive is cut short: it stops after {} bytes, before its end record",
    "download it again; if it is the same size, the upload was cut short"};
constexpr CauseType<> text_mode_copy{
    "text-mode", "a text-mode copy has turned every LF into CRLF",
    "copy it again in binary mode; for git, put `*.whl binary` in .gitattributes"};
constexpr CauseType<Text, Text> bytes_before_archive{"bytes-before", "{} come before the archive{}",
                                                     download_again};
constexpr CauseType<> archive_twice{"archive-twice", "the file holds the archive twice", download_again};
constexpr CauseType<Text> archive_damaged{"damaged", "the archive is damaged: {}", download_again};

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
  using enum Problem::Kind;
  if (file.size() == 0) return {corrupt, "", empty_archive()};
  const std::string head = sample(file, 0, 64 * limits::kib);
  const std::string tail =
      sample(file, file.size() - std::min(file.size(), 65 * limits::kib), 65 * limits::kib);
  const size_t first_member = head.find("PK\3\4");
  const size_t end_record = tail.rfind("PK\5\6");
  const bool has_end = end_record != std::string::npos && tail.size() - end_record >= 22;

  if (head.starts_with("version https://git-lfs")) return {corrupt, "", lfs_pointer()};
  if (const std::string format = guess_format(head); !format.empty() && !has_end)
    return {corrupt, "", other_format(format)};
  if (!has_end && tail.size() >= 64 && tail.find_last_not_of('\0') + 1 <= tail.size() - 64)
    return {corrupt, "", zero_filled()};
  if (first_member == std::string::npos && !has_end && !std::string_view("PK\3\4").starts_with(head))
    return {corrupt, "", no_zip()};
  if (!has_end) return {corrupt, "", cut_short(file.size())};
  if (has_only_crlf(head)) return {corrupt, "", text_mode_copy()};
  if (first_member != 0 && first_member != std::string::npos && head[0] != '\0')
    return {ambiguous, "",
            bytes_before_archive(counted(first_member, "stray byte"),
                                 head.starts_with("HTTP/") ? ": HTTP headers were saved with it" : "")};
  const std::uint64_t half = file.size() / 2;
  if (file.size() % 2 == 0 && head.starts_with(sample(file, half, std::min<std::uint64_t>(half, 4096))))
    return {ambiguous, "", archive_twice()};
  const std::string hole =
      describe_hole(file, file.size() - std::min(file.size(), 4 * limits::mib), file.size());
  return {corrupt, "", archive_damaged(hole.empty() ? reason : hole)};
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

}  // namespace wheelaudit::formats
