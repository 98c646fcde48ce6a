package gpubench.results.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.text.Setting;
import gpubench.text.Text;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.util.Base64;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** URLs as people write them, and the causes of failures. Nothing is sent. */
class DestinationTest {
  private static Destination at(String url, String token) {
    return new Destination(new Setting("--upload-url", url), token);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          ~ "HTTP://a.test/dav/" ~           => http://a.test/dav/x.zip
          ‘https://a.test’                   => https://a.test/x.zip
          <http://a.test:/f.zip>             => http://a.test/f.zip
          http://result_store:8080/          => http://result_store:8080/x.zip
          http://[::1]:8080/                 => http://[::1]:8080/x.zip
          https://bücher.test/é/             => https://xn--bcher-kva.test/%C3%A9/x.zip
          https://a.test/f?s=a%2Fb+c|{d}&e=% => https://a.test/f?s=a%2Fb+c%7C%7Bd%7D&e=%25
          https://u:p@a.test:8/me@b.test/    => https://a.test:8/me@b.test/x.zip
          http://nas/me@b.test/              => http://nas/me@b.test/x.zip
          """)
  void aUrlWithOneReadingIsRepaired(String typed, String sent) {
    assertThat(at(typed, "").target("x.zip")).hasToString(sent);
  }

  @Test
  void aPasswordThatLooksLikeAPortAndAPathIsNotShown() {
    assertThat(Destination.shown(at("http://ann.lee:12/s3cret@a.test/dav/", "").target("x.zip")))
        .isEqualTo("http://ann.lee:...@a.test/dav/x.zip");
  }

  @ParameterizedTest
  @CsvSource({
    "me:p@ss, me:p@ss",
    "me:p%40s%2Fs, me:p@s/s",
    "me@b.test:50%off [é]$1, me@b.test:50%off [é]$1",
    "me:a+b%2B%C3%A9, me:a+b+é",
    "key, key:"
  })
  void aLoginBecomesAHeader(String typed, String sent) {
    Destination destination = at("http://" + typed + "@a.test/", "");
    URI target = destination.target("x.zip");

    assertThat(target).hasToString("http://a.test/x.zip");
    assertThat(destination.authorizationFor(target))
        .contains("Basic " + Base64.getEncoder().encodeToString(sent.getBytes(UTF_8)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          a.test/s3cret                     | Put https:// or http:// in front
          me:s3cret@a.test:8080             | Put https:// or http:// in front
          https:/a.test/s3cret              | exactly ://
          s3://s3cret/                      | presigned
          sftp://a.test/s3cret              | a scheme other than
          /mnt/s3cret                       | --out
          "http://a.test/s3cret             | quotation mark
          http:///?s3cret                   | no host
          http://a.test:99999/?s3cret       | port
          http://a.test:8o/?s3cret          | port
          http://fe80::1/s3cret             | in brackets
          http://[zz]/s3cret                | IPv6
          http://$HOST/s3cret               | host name
          https://a_b.test/s3cret           | underscore
          http://a.test/a s3cret            | %20
          http://a.test/f\\?a\\=s3cret      | backslash
          http://a.test/f?a=1&amp;s3cret    | &amp;
          http://me:s3cret/x@a.test/        | %2F
          http://me:123#s3cret@a.test/      | %23
          http://me:x@s3cret?y@a.test/      | %3F
          """)
  void anyOtherIsRefusedWithItsCauseAndNotShown(String url, String cause) {
    assertThatThrownBy(() -> at(url, ""))
        .hasMessageStartingWith("--upload-url")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aUrlInAnotherErrorLosesAPasswordWithASlashButKeepsAPath() {
    assertThat(Text.withoutUrlSecrets("'http://me:s3/cr?et@a.test/x'"))
        .isEqualTo("'http://a.test/x'");
    assertThat(Text.withoutUrlSecrets("http://a.test:8/me@b.test"))
        .isEqualTo("http://a.test:8/me@b.test");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          401 | http://a.test/            | ""    | it got no login
          401 | http://a.test/            | t0ken | does not accept the token
          401 | http://me:s3cret@a.test/  | ""    | does not accept the URL's user and password
          403 | http://a.test/            | t0ken | does not let the token in UPLOAD_TOKEN write
          403 | http://a.test/f?X-Amz-Date=20200102T030405Z&X-Amz-Expires=60&X-Amz-Signature=s3cret | "" | expired at 2020-01-02T03:05:05Z
          403 | http://a.test/f?se=2020-01-02T03%3A04%3A05Z&sig=s3cret | ""    | expired at 2020-01-02T03:04:05Z
          403 | http://a.test/f?Expires=99999999999&Signature=s3cret   | ""    | sign it for a PUT
          400 | http://a.test/f?X-Amz-Signature=s3cret                 | t0ken | unset UPLOAD_TOKEN
          400 | http://a.test/f?X-Amz-Algorithm=AWS4-HMAC-SHA256       | ""    | cuts it at the first &
          404 | http://a.test/            | ""    | does not exist
          405 | http://a.test/dav         | ""    | end a folder's URL with /
          413 | http://a.test/            | ""    | too large
          507 | http://a.test/            | ""    | storage is full
          """)
  void anAnswerGetsItsLikeliestCause(int status, String url, String token, String cause) {
    Destination destination = at(url, token);

    assertThat(new Diagnosis(destination, destination.target("x.zip")).ofAnswer(status))
        .contains("answers " + status, cause)
        .doesNotContain("s3cret", "t0ken");
  }

  @Test
  void aNetworkErrorGetsItsLikeliestCause() {
    Destination destination = at("https://a.test/", "");
    Map<String, Throwable> errors =
        Map.of(
            "host name is unknown",
            new ConnectException().initCause(new UnresolvedAddressException()),
            "cannot be reached",
            new ConnectException("Network is unreachable"),
            "has expired",
            new SSLHandshakeException("", new CertificateExpiredException()),
            "another host name",
            new SSLHandshakeException(
                "", new CertificateException("No name matching a.test found")),
            "not trusted",
            new SSLHandshakeException("", new CertificateException("PKIX path building failed")));

    errors.forEach(
        (cause, error) ->
            assertThat(
                    new Diagnosis(destination, destination.target("x.zip"))
                        .ofError((IOException) error))
                .contains(cause));
  }
}
