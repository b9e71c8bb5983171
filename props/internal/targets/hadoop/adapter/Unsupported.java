package snag;

/** Says that a request cannot be put to Hadoop, so that no answer counts against it. */
final class Unsupported extends RuntimeException {
  Unsupported(String why) {
    super(why, null, false, false);
  }
}
