package gpubench.results.health;

import org.jspecify.annotations.Nullable;

/**
 * The outcome of copying data between the host's ordinary (pageable) memory and a device.
 *
 * @param intact whether the data came back as it was sent
 * @param link the PCIe link during the copies, if the driver gives it
 */
public record Transfer(
    double toDeviceGbPerS, double fromDeviceGbPerS, boolean intact, @Nullable Link link) {
  /**
   * A card's PCIe link.
   *
   * @param possibleGeneration the highest generation that both the card and its slot support
   * @param possibleLanes the most lanes that both the card and its slot have
   * @param cardLanes the lanes of the card alone, or {@code possibleLanes} if that is unknown
   */
  public record Link(
      int generation, int lanes, int possibleGeneration, int possibleLanes, int cardLanes) {
    /** Returns the link's nominal speed. From 0.25 GB/s a lane, each generation doubles it. */
    public double gbPerS() {
      return lanes * Math.scalb(0.25, generation - 1);
    }
  }
}
