package snag;

import java.lang.reflect.Field;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Reaches the members that Hadoop keeps to its own packages. */
final class Reflection {
  private Reflection() {}

  static Field field(Class<?> owner, String name) {
    return FieldUtils.getDeclaredField(owner, name, true);
  }

  @SuppressWarnings("unchecked")
  static <T> T call(Object target, String method, Object... args) {
    try {
      return (T) MethodUtils.invokeMethod(target, true, method, args);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
