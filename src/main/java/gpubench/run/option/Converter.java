package gpubench.run.option;

import gpubench.text.Setting;
import picocli.CommandLine.ITypeConverter;

/** A picocli converter whose error names the flag or variable that the text came from. */
public interface Converter<T> extends ITypeConverter<T> {
  /** What an error calls an option that picocli converts by itself. Main puts the flag there. */
  String UNNAMED = "the value";

  T read(Setting setting);

  @Override
  default T convert(String text) {
    return read(new Setting(UNNAMED, text));
  }
}
