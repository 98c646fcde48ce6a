package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Folders;
import gpubench.testing.Cli;
import gpubench.testing.TestPacks;
import gpubench.text.Text;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The worker as a client sees it. Every job's hits are compared with all that the CPU reference
 * finds.
 */
class ServeIT {
  private static final String HEADER = "c3".repeat(32);
  private static final String ALL = "ffffffffffffffff";
  private static final String RARE = "007fffffffffffff";
  private static final String SERVE = "serve --tune none --pack ";

  @TempDir Path folder;

  private final Map<String, List<String>> foundByJob = new LinkedHashMap<>();
  private final Map<String, Integer> countByJob = new HashMap<>();

  @Test
  void noHitIsLostAcrossEdgesBadLinesAndSwitches() throws Exception {
    Pack tiny = TestPacks.tiny();
    Pack next = TestPacks.besideTiny(folder.resolve("next"));
    Pack other = Packs.inFolder(TestPacks.closedForm(folder.resolve("other one")));
    TestPacks.edit(
        TestPacks.copy(folder.resolve("next"), folder.resolve("wrong")), "program.h", "0x", "1+0x");
    TestPacks.edit(
        folder.resolve("wrong"), "pack.json", "\"name\": \"next\"", "\"name\": \"wrong\"");
    Cli.Running worker = Cli.onPocl(folder).listening().start(SERVE + "tiny-mh");
    worker.awaitLine("ready opencl ");

    String exact = hashes(tiny, HEADER, 77, 1).getFirst();
    worker.say(
        job(tiny, "at", exact, 70, 20),
        job(tiny, "below", Text.hex(Long.parseUnsignedLong(exact, 16) - 1), 70, 20));
    worker.awaitLine("done below ");
    assertThat(foundByJob.get("at")).hasSize(foundByJob.get("below").size() + 1);
    assertThat(socketsOf(worker.process().toHandle())).isEmpty();

    worker.say(
        "prepare next",
        job(tiny, "overflow", ALL, 0xffff_d003L, 30_001),
        job(tiny, "last", ALL, -45, 45),
        job(tiny, "none", ALL, 9, 0),
        "job beyond " + HEADER + " " + ALL + " " + ALL + " 2",
        "job \0\1\2",
        "x".repeat(100_000),
        "prepare wrong",
        "use wrong",
        job(tiny, "still", RARE, 3, 3000),
        "prepare other one",
        "use next",
        job(next, "switched", RARE, 1, 3000),
        "use small-cf",
        job(other, "elsewhere", RARE, -3001, 3000),
        "use tiny-mh",
        job(tiny, "back", RARE, 31, 3000),
        "quit");
    List<String> replies = checkedReplies(worker.await());
    // A prepare runs beside the jobs, so its error may come at any time before the use.
    assertThat(replies)
        .filteredOn(line -> line.startsWith("error ") && !line.contains("prepare wrong"))
        .satisfiesExactly(
            line -> assertThat(line).contains("job beyond", "2^64"),
            line -> assertThat(line).contains("control characters"),
            line -> assertThat(line).contains("at most 8192"),
            line -> assertThat(line).contains("use wrong"));
    assertThat(replies)
        .filteredOn(line -> line.contains(" wrong: "))
        .satisfiesExactly(
            line -> assertThat(line).contains("error prepare wrong", "gate"),
            line -> assertThat(line).contains("error use wrong", "tiny-mh stays in use"));
    assertThat(replies)
        .containsSubsequence(
            "prepared next",
            "using next",
            "done switched",
            "using small-cf",
            "done elsewhere",
            "using tiny-mh");
  }

  @Test
  void aJobGoesOnWhileOnePackIsPreparedAndAnotherCrashesTheDevice() throws Exception {
    TestPacks.besideTiny(folder.resolve("next"));
    TestPacks.besideTiny(folder.resolve("crash"));
    TestPacks.edit(
        folder.resolve("crash"), "hash.c", "Words r[8];", "Words r[8]; out += 1ul << 44;");
    Cli.Running worker = Cli.onPocl(folder).listening().start(SERVE + "tiny-mh");
    worker.say(
        "job long " + HEADER + " 0000ffffffffffff 0 1000000000000",
        "prepare crash",
        "prepare next");
    worker.awaitLine("error prepare crash: ");
    worker.awaitLine("prepared next ");
    worker.awaitLine("found long ");
    worker.process().destroy();
    List<String> found =
        worker
            .await()
            .expect(143)
            .out()
            .lines()
            .filter(line -> line.startsWith("found long "))
            .toList();
    assertThat(found).isNotEmpty().isSorted().doesNotHaveDuplicates();
    Reference reference = TestPacks.tiny().algorithm().orElseThrow().newReference();
    for (String line : found) {
      assertThat(line)
          .endsWith(
              " "
                  + reference
                      .hashes(HEADER, HexFormat.fromHexDigitsToLong(line, 11, 27), 1, 4)
                      .getFirst());
    }
  }

  @Test
  void aPreparedKernelThatWritesIntoTheDatasetCostsTheJobsNoHit() throws Exception {
    TestPacks.besideTiny(folder.resolve("stray"));
    TestPacks.edit(
        folder.resolve("stray"),
        "hash.c",
        "Words r[8];",
        "Words r[8]; if (count && !GROUP_ID) ((GLOBAL u32 *)dataset)[12345] = 7;");
    TestPacks.copyOfTiny(folder.resolve("first"));
    Cli.Running worker = Cli.onPocl(folder).listening().start(SERVE + "first");
    String job = " " + HEADER + " 00ffffffffffffff 0 200000";
    worker.say("job clean" + job);
    worker.awaitLine("done clean");
    worker.say("prepare stray");
    int jobs = 0;
    for (;
        !Files.readString(worker.streams().resolve("out")).matches("(?s).*\n(error|prepared) .*");
        jobs++) {
      worker.say("job " + jobs + job);
      worker.awaitLine("done " + jobs + " ");
    }
    Files.writeString(folder.resolve("first/pack.json"), "{");
    worker.say("job after" + job, "prepare ./first/", "use tiny-mh", "quit");
    List<String> lines = worker.await().expect(0).out().lines().toList();
    assertThat(lines)
        .filteredOn(line -> line.startsWith("error"))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("error prepare stray: the dataset was damaged"),
            line -> assertThat(line).startsWith("error prepare ./first/: "),
            line -> assertThat(line).startsWith("error use tiny-mh: its prepare failed"));
    Map<String, List<String>> hits =
        lines.stream()
            .filter(line -> line.startsWith("found "))
            .map(line -> line.split(" ", 3))
            .collect(
                Collectors.groupingBy(
                    words -> words[1], Collectors.mapping(words -> words[2], Collectors.toList())));
    assertThat(hits.values()).hasSize(jobs + 2).containsOnly(hits.get("clean"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"panama", "jni"})
  void onCudaASwitchSharesTheDatasetAndLeaksNothing(String binding) throws Exception {
    Pack tiny = TestPacks.tiny();
    Pack next = TestPacks.besideTiny(folder.resolve("next"));
    List<String> lines =
        new ArrayList<>(List.of("prepare next", job(tiny, "all", ALL, 0xffff_f001L, 9000)));
    for (int i = 0; i < 10; i++) {
      Pack pack = i % 2 == 0 ? next : tiny;
      lines.addAll(
          List.of("use " + pack.name(), job(pack, "j" + i, "0fffffffffffffff", 7L * i, 100)));
    }
    Cli.Result result =
        Cli.onCudaSim(folder, "--leaks")
            .withInput(String.join("\n", lines))
            .run(SERVE + "tiny-mh --binding " + binding);
    assertThat(checkedReplies(result))
        .contains("prepared next")
        .noneMatch(line -> line.startsWith("error"));
    assertThat(result.err().lines().filter(line -> line.startsWith("cuda-sim:")))
        .containsOnly("cuda-sim: end of leak report");
  }

  @Test
  void launchesThatShareAListLoseNoHit() throws Exception {
    Pack tiny = TestPacks.tiny();
    Cli cli = Cli.onPocl(folder).with("GPUBENCH_LAUNCH_MS", "1");
    checkedReplies(
        cli.withInput(
                job(tiny, "across", "003fffffffffffff", 0xffff_8003L, 70_001)
                    + "\n"
                    + job(tiny, "end", "003fffffffffffff", -20_005, 20_005))
            .run(SERVE + "tiny-mh"));
    assertThat(foundByJob.values()).allMatch(hits -> hits.size() > 5);
  }

  @Test
  void aHashThatIsFarFromEvenLosesNoHitEither() throws Exception {
    Files.writeString(
        folder.resolve("k.cl"),
        "__kernel void k(__global ulong *out, ulong first) { out[get_global_id(0)] = first +"
            + " get_global_id(0); }");
    Files.writeString(
        folder.resolve("vectors.json"),
        """
        {"header": "00", "cases": [{"nonce": 32, "hashes": ["0000000000000020", "0000000000000021"]}]}\
        """);
    Files.writeString(
        folder.resolve("pack.json"),
        """
        {"format": 1, "name": "identity", "family": "custom", "vectors": "vectors.json",
         "opencl": {"sources": ["k.cl"], "group_size": 32, "max_batch": 4096, "digest": {"bytes": 8, "order": "little"},
                    "hash": {"entry": "k", "arguments": [{"buffer": "result"}, {"u64": "nonce"}]}}}\
        """);
    String line =
        job("low", "00", "4e20", 5, LongStream.range(5, 30_000).mapToObj(Text::hex).toList());
    assertThat(foundByJob.get("low")).hasSize(19_996);
    checkedReplies(Cli.onPocl(folder).withInput(line).run(SERVE + "."));
  }

  @Test
  void aWrongHashEndsTheWorker() throws Exception {
    TestPacks.edit(
        TestPacks.copyOfTiny(folder),
        "steps.h",
        "key[i] = header->word[i];",
        "key[i] = header->word[i] + (header->word[0] == 0xc3c3c3c3u);");
    Cli.Result result =
        Cli.onPocl(folder)
            .withInput("job 1 " + HEADER + " " + ALL + " 0 64\n")
            .run(SERVE + ".")
            .expect(1);
    assertThat(result.out().lines().skip(1))
        .singleElement()
        .asString()
        .startsWith("error the worker stops: spot check: FAIL");
  }

  @Test
  void aCustomPacksLongDigestsAreComparedInTheirOwnByteOrder() throws Exception {
    Pack pack = Packs.inFolder(TestPacks.example("sha256d", folder));
    Vectors.Warp known = pack.vectors().warps().getFirst();
    String target = known.hashes().stream().sorted().toList().get(1);
    String line = job("known", known.header(), target, known.nonce(), known.hashes());
    assertThat(foundByJob.get("known")).hasSize(2);
    assertThat(
            checkedReplies(
                    Cli.onPocl(folder)
                        .withInput(line + "\njob x " + known.header() + " 0 ffffffff 2")
                        .run(SERVE + "."))
                .getLast())
        .contains("error job x", "2^32");
  }

  private String job(Pack pack, String id, String target, long first, int count) {
    return job(id, HEADER, target, first, hashes(pack, HEADER, first, count));
  }

  private String job(String id, String header, String target, long first, List<String> hashes) {
    countByJob.put(id, hashes.size());
    foundByJob.put(
        id,
        IntStream.range(0, hashes.size())
            .filter(
                i -> new BigInteger(hashes.get(i), 16).compareTo(new BigInteger(target, 16)) <= 0)
            .mapToObj(i -> "found " + id + " " + Text.hex(first + i) + " " + hashes.get(i))
            .toList());
    return String.join(
        " ", "job", id, header, target, Long.toHexString(first), String.valueOf(hashes.size()));
  }

  /** The lines other than hits, without their numbers. */
  private List<String> checkedReplies(Cli.Result result) {
    assertThat(result.status()).as(result.err()).isZero();
    List<String> lines = result.out().lines().toList();
    assertThat(
            lines.stream()
                .filter(line -> line.matches("(found|done) .*"))
                .map(line -> line.startsWith("done") ? line.replaceFirst(" \\d+$", "") : line)
                .toList())
        .isEqualTo(
            foundByJob.keySet().stream()
                .flatMap(
                    id ->
                        Stream.concat(
                            foundByJob.get(id).stream(),
                            Stream.of("done " + id + " " + countByJob.get(id))))
                .toList());
    assertThat(lines).allMatch(line -> line.matches("(ready|found|done|prepared|using|error) .*"));
    return lines.stream()
        .filter(line -> !line.startsWith("found "))
        .map(line -> line.replaceFirst("( \\d+)+$", ""))
        .toList();
  }

  private static List<String> hashes(Pack pack, String header, long first, int count) {
    Reference reference = pack.algorithm().orElseThrow().newReference();
    int skipped = (int) (first & 31);
    return IntStream.range(0, Math.ceilDiv(skipped + count, 32))
        .parallel()
        .mapToObj(
            warp -> reference.hashes(header, first - skipped + 32L * warp, 32, pack.sizeMib()))
        .flatMap(List::stream)
        .toList()
        .subList(skipped, skipped + count);
  }

  private static List<String> socketsOf(ProcessHandle worker) throws IOException {
    List<String> targets = new ArrayList<>();
    for (ProcessHandle process : Stream.concat(Stream.of(worker), worker.descendants()).toList()) {
      for (Path descriptor : Folders.list(Path.of("/proc/" + process.pid() + "/fd"), "*")) {
        try {
          targets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException _) { // It was closed meanwhile.
        }
      }
    }
    assertThat(targets).anyMatch(target -> target.startsWith("pipe:"));
    return targets.stream().filter(target -> target.startsWith("socket:")).toList();
  }
}
