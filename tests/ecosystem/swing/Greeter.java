import java.awt.BorderLayout;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Robot;
import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.swing.*;

public class Greeter {
    static final CompletableFuture<String> GREETING = new CompletableFuture<>();
    static JTextField name;
    static JButton button;
    static JLabel label;

    static void open() {
        name = new JTextField();
        label = new JLabel("Nobody yet", SwingConstants.CENTER);
        button = new JButton("Greet");
        button.addActionListener(event -> {
            label.setText("<html>Hello, <b>" + name.getText() + "</b></html>");
            GREETING.complete(name.getText());
        });
        var frame = new JFrame();
        frame.add(name, BorderLayout.NORTH);
        frame.add(label);
        frame.add(button, BorderLayout.SOUTH);
        frame.setBounds(20, 20, 300, 200);
        frame.setVisible(true);
    }

    static void click(Robot robot, JComponent component) {
        Point corner = component.getLocationOnScreen();
        robot.mouseMove(corner.x + 10, corner.y + 10);
        robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
        robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
    }

    static void greet() throws Exception {
        SwingUtilities.invokeAndWait(Greeter::open);
        var robot = new Robot();
        robot.setAutoWaitForIdle(true);
        robot.waitForIdle();
        click(robot, name);
        for (int key : new int[] {KeyEvent.VK_A, KeyEvent.VK_D, KeyEvent.VK_A}) {
            robot.keyPress(key);
            robot.keyRelease(key);
        }
        click(robot, button);
        System.out.println("typed " + GREETING.get(1, TimeUnit.MINUTES));
        robot.waitForIdle();
        BufferedImage image = robot.createScreenCapture(new Rectangle(label.getLocationOnScreen(), label.getSize()));
        int[] pixels = image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
        System.out.println(Arrays.stream(pixels).filter(pixel -> pixel != pixels[0]).count() + " pixels of text, "
                + Arrays.hashCode(pixels));
    }

    public static void main(String[] arguments) throws Exception {
        try {
            greet();
        } finally {
            Arrays.stream(JFrame.getFrames()).forEach(frame -> frame.dispose());
        }
    }
}
