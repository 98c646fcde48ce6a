package gpubench.cli;

import gpubench.run.option.Converter;
import gpubench.text.Setting;

/** A time such as 90, 2m or 1.5h. */
final class Seconds implements Converter<Double> {
  @Override
  public Double read(Setting setting) {
    return setting.seconds();
  }
}
