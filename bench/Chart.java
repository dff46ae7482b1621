import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;

/** Draws ratios to HotSpot as an SVG bar chart. */
class Chart {
    private static final int LEFT = 250;
    private static final int HOTSPOT_WIDTH = 400;
    private static final int TOP = 34;
    private static final int ROW = 30;

    record Bar(String label, double ratio) {}

    private static String draw(Bar bar, int top) {
        long width = Math.round(bar.ratio * HOTSPOT_WIDTH);
        return String.format(Locale.ROOT, """
                <text x="%d" y="%d" text-anchor="end">%s</text>
                <rect x="%d" y="%d" width="%d" height="20" fill="#dde1e6"/>
                <rect x="%4$d" y="%5$d" width="%d" height="20" fill="#1f6fb5"/>
                <text x="%d" y="%2$d">%.2fx</text>
                """, LEFT - 10, top + 15, bar.label, LEFT, top, HOTSPOT_WIDTH, width, LEFT + width + 6, bar.ratio);
    }

    static void write(Path file, List<Bar> bars) throws IOException {
        var svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="14">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="%d" y="22" fill="#1f6fb5">Reprise (shorter is better)</text>
                <text x="%d" y="22" text-anchor="end" fill="#59636e">HotSpot = 1</text>
                """, LEFT + HOTSPOT_WIDTH + 50, TOP + bars.size() * ROW + 6, LEFT, LEFT + HOTSPOT_WIDTH));
        for (int i = 0; i < bars.size(); i++) {
            svg.append(draw(bars.get(i), TOP + i * ROW));
        }
        Path draft = Files.writeString(file.resolveSibling(file.getFileName() + ".part"), svg + "</svg>\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
