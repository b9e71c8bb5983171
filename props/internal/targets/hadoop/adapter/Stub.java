package snag;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.mockito.Mockito;

/**
 * Builds a stand-in for one of Hadoop's collaborators. Answers go by method name, which stays the
 * same across releases where signatures do not. Any other method returns zero, null or nothing.
 */
final class Stub<T> {
  private final Class<T> type;
  private final Map<String, Function<Object[], Object>> answers = new HashMap<>();

  private Stub(Class<T> type) {
    this.type = type;
  }

  static <T> Stub<T> of(Class<T> type) {
    return new Stub<>(type);
  }

  Stub<T> with(String method, Object value) {
    return answering(method, args -> value);
  }

  Stub<T> answering(String method, Function<Object[], Object> answer) {
    answers.put(method, answer);
    return this;
  }

  T build() {
    if (type.isInterface()) {
      return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this::answer));
    }
    return Mockito.mock(type, Mockito.withSettings().stubOnly()
        .defaultAnswer(call -> answer(call.getMock(), call.getMethod(), call.getArguments())));
  }

  private Object answer(Object self, Method method, Object[] args) {
    var answer = answers.get(method.getName());
    if (answer != null) {
      return answer.apply(args);
    }
    return switch (method.getName()) {
      case "equals" -> self == args[0];
      case "hashCode" -> System.identityHashCode(self);
      case "toString" -> type.getSimpleName();
      default -> nothing(method.getReturnType());
    };
  }

  private static Object nothing(Class<?> type) {
    if (type == List.class) {
      return new ArrayList<>();
    } else if (type == Set.class) {
      return new HashSet<>();
    } else if (type == Map.class) {
      return new HashMap<>();
    } else if (type.isPrimitive() && type != void.class) {
      return Array.get(Array.newInstance(type, 1), 0);
    }
    return null;
  }
}
