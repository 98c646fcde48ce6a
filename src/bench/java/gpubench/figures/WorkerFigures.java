package gpubench.figures;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.cli.Main;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Programs;
import gpubench.pack.Variant;
import gpubench.results.Rate;
import gpubench.system.Folders;
import gpubench.system.error.StoppedException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Times {@code serve} from outside, as a client with its own clock. */
final class WorkerFigures implements AutoCloseable {
  private static final double JOB_SECONDS = 1.2;
  private static final int TURNS_PER_PAIR = 6;
  private static final int WARM_UP_JOBS = 10;
  private static final int SWITCHES = 100;
  private static final int WARM_UP_SWITCHES = 20;
  private static final int JOBS_PER_SWITCH = 10;
  private static final int SMALL_JOB = 1 << 16;

  private final Pack pack;
  private final Programs programs;
  private final Tally tally;
  private final Path folder = Folders.temporary();
  private final Process worker;
  private long nextNonce;
  private int programsUsed;
  private boolean prepared;

  WorkerFigures(String packName, Pack pack, DeviceInfo device, Variant variant, Tally tally)
      throws IOException {
    this.pack = pack;
    this.tally = tally;
    programs = new Programs(pack);
    if (programs.count() < 2 * SWITCHES) {
      throw Text.invalid("--pack", packName, "a pack with a program generator");
    }
    worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "serve",
                "--pack",
                packName,
                "--lane",
                Text.word(device.lane()),
                "--device",
                String.valueOf(device.index()),
                "--tune",
                variant.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    await("ready");
  }

  /** {@code one} is the rate of one launch. */
  void againstTheRawRate(GatedPack same, Rate one, int pairs) throws IOException {
    int batches = (int) Math.ceil(JOB_SECONDS / one.timing().seconds());
    long count = countFor(one);
    // Java's own compiler takes a core for a while, which on a CPU device slows the kernel.
    for (int job = 0; job < WARM_UP_JOBS; job++) {
      seconds(job(count));
    }
    for (int turn = 0; turn < TURNS_PER_PAIR * pairs; turn++) {
      double early = turn % 2 == 0 ? seconds(job(count)) : 0;
      double raw = same.time(batches).mhashPerS();
      double seconds = turn % 2 == 0 ? early : seconds(job(count));
      tally.note("a job, seconds", seconds);
      tally.note("serve / raw", count / 1e6 / seconds / raw);
    }
  }

  /** Where every hash is a hit, the CPU reference recomputes them all. */
  void atTheEasiestTarget(int pairs) throws IOException {
    for (int pair = 0; pair < pairs; pair++) {
      double seconds = seconds(job(SMALL_JOB, pack.hashBytes()));
      tally.note("hits a second where every hash is one", SMALL_JOB / seconds);
    }
  }

  void switches(Rate one, int pairs) throws IOException {
    long count = countFor(one);
    for (int pair = 0; pair < pairs; pair++) {
      double before = seconds(job(count));
      String name = startPreparing();
      int jobs = 0;
      long start = System.nanoTime();
      for (; !prepared; jobs++) {
        seconds(job(count));
      }
      double meanwhile = (System.nanoTime() - start) / 1e9;
      tally.note("hashing lost to a prepare, seconds", meanwhile - jobs * before);
      // The device cannot have idled between two jobs for longer than both took together.
      double idleAtMost = seconds(job(1), "use " + name, job(1));
      tally.note("idle at a switch at most, ms", 1e3 * idleAtMost);
      tally.note("idle at a switch at most, launches", idleAtMost / one.timing().seconds());
      tally.note("the first job after a switch / the last before", before / seconds(job(count)));
    }
  }

  void memory() throws IOException {
    for (int done = 1; done <= WARM_UP_SWITCHES + SWITCHES; done++) {
      seconds("use " + startPreparing(), job(SMALL_JOB));
      for (int job = 1; job < JOBS_PER_SWITCH; job++) {
        seconds(job(SMALL_JOB));
      }
      if (done % WARM_UP_SWITCHES == 0) {
        System.out.println(
            String.format(
                "resident MiB after %s new programs and %s jobs: %s and %s in the child",
                done,
                done * JOBS_PER_SWITCH,
                residentMib(worker.toHandle()),
                worker.children().mapToLong(WorkerFigures::residentMib).sum()));
      }
    }
  }

  @Override
  public void close() {
    try {
      // At the end of its input the worker says how busy it kept the device.
      worker.getOutputStream().close();
      worker.onExit().completeOnTimeout(worker, 1, TimeUnit.MINUTES).join();
    } catch (IOException _) {
      // It has ended already.
    }
    worker.destroy();
    Folders.discard(folder);
  }

  // Unaligned, and not whole launches, as a client's would be.
  private static long countFor(Rate rate) {
    return (long) (JOB_SECONDS * rate.mhashPerS() * 1e6) | 1;
  }

  private String startPreparing() throws IOException {
    Pack next = programs.after(++programsUsed).pack();
    Path saved = Packs.save(next, folder, "program");
    prepared = false;
    send("prepare " + saved);
    return next.name();
  }

  /** About one nonce in 65,536 is a hit. */
  private String job(long count) {
    return job(count, pack.hashBytes() - 2);
  }

  private String job(long count, int targetBytes) {
    nextNonce += count;
    return String.join(
        " ",
        "job",
        Text.hex(nextNonce),
        pack.vectors().header(),
        "ff".repeat(targetBytes),
        Text.hex(nextNonce - count),
        String.valueOf(count));
  }

  /** From sending the lines to the end of the last job that was made. */
  private double seconds(String... lines) throws IOException {
    long start = System.nanoTime();
    send(String.join("\n", lines));
    await("done " + Text.hex(nextNonce));
    return (System.nanoTime() - start) / 1e9;
  }

  private void send(String lines) throws IOException {
    worker.outputWriter(UTF_8).append(lines).append('\n').flush();
  }

  private void await(String start) throws IOException {
    String reply;
    do {
      reply = worker.inputReader(UTF_8).readLine();
      if (reply == null || reply.startsWith("error ")) {
        throw new StoppedException(
            "the worker failed: " + Objects.toString(reply, "any lines above say why."));
      }
      prepared |= reply.startsWith("prepared ");
    } while (!reply.startsWith(start));
  }

  private static long residentMib(ProcessHandle process) {
    return Pattern.compile("VmRSS:\\s*(\\d+)")
        .matcher(Folders.systemValue(Path.of("/proc/" + process.pid() + "/status")))
        .results()
        .mapToLong(kib -> Long.parseLong(kib.group(1)) >> 10)
        .sum();
  }
}
