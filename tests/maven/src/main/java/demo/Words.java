package demo;

public class Words {
    static long count(String text) {
        return java.util.Arrays.stream(text.split("\\s+")).filter(word -> !word.isEmpty()).count();
    }

    public static void main(String[] args) {
        System.out.println(count(args[0]) + " words");
    }
}
