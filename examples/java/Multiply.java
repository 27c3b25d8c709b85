// devmat from Java. docs/languages.md says how to run it.
import devmat.Device;
import devmat.DevmatException;
import devmat.Tensor;
import java.util.Arrays;

public class Multiply {
  public static void main(String[] arguments) {
    for (Device found : Device.tryAllGpus()) System.out.println("found " + found);

    Device device = Device.tryGpu(0);
    try (Tensor a = Tensor.of(new float[] {1, 2, 3, 4, 5, 6}, new long[] {2, 3}, device);
        Tensor b = Tensor.of(new float[] {7, 8, 9, 10, 11, 12}, new long[] {3, 2}, device);
        Tensor c = a.matmul(b)) {
      System.out.println("multiplied on " + c.device() + ": " + Arrays.toString(c.toFloats()));
      a.matmul(a).close();
    } catch (DevmatException error) {
      System.out.println("refused: " + error.getMessage());
    }
  }
}
