package gpubench.results.upload;

import java.net.URI;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the signature and the expiry from a presigned URL of S3, Google Cloud Storage or Azure. */
record PresignedQuery(Map<String, String> fields) {
  private static final List<String> VERSION_4_PREFIXES = List.of("x-amz-", "x-goog-");
  private static final DateTimeFormatter VERSION_4_DATE =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX", Locale.ROOT);

  static PresignedQuery of(URI url) {
    Map<String, String> fields = new HashMap<>();
    for (String field : Objects.toString(url.getQuery(), "").split("&", -1)) {
      String[] parts = field.split("=", 2);
      fields.put(parts[0].toLowerCase(Locale.ROOT), parts[parts.length - 1]);
    }
    return new PresignedQuery(fields);
  }

  boolean isSigned() {
    return hasAny("x-amz-signature", "x-goog-signature", "signature", "sig");
  }

  boolean lacksItsSignature() {
    return !isSigned()
        && hasAny("x-amz-algorithm", "x-goog-algorithm", "awsaccesskeyid", "sv", "sp");
  }

  /** Returns empty if the query names no time, or none that can be read. */
  Optional<Instant> expiry() {
    try {
      for (String prefix : VERSION_4_PREFIXES) {
        String signed = fields.get(prefix + "date");
        String seconds = fields.get(prefix + "expires");
        if (signed != null && seconds != null) {
          return Optional.of(
              VERSION_4_DATE.parse(signed, Instant::from).plusSeconds(Integer.parseInt(seconds)));
        }
      }
      String epochSeconds = fields.get("expires");
      if (epochSeconds != null) {
        return Optional.of(Instant.ofEpochSecond(Long.parseLong(epochSeconds)));
      }
      return Optional.ofNullable(fields.get("se")).map(Instant::parse);
    } catch (DateTimeException | NumberFormatException _) {
      return Optional.empty();
    }
  }

  private boolean hasAny(String... names) {
    return Stream.of(names).anyMatch(fields::containsKey);
  }
}
