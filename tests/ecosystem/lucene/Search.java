import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;

/** Arguments: the index's name, and how many documents it gets. */
public class Search {
    static final List<String> QUERIES = List.of("w1", "w2 AND w30", "\"w1 w2\"~2", "w12* -w3", "w123~1", "w5 OR w77^3");
    static final Random RANDOM = new Random(7);

    static byte[] vector() {
        byte[] vector = new byte[64];
        RANDOM.nextBytes(vector);
        return vector;
    }

    static Document document(int number) {
        String text = RANDOM.doubles(60).mapToObj(value -> "w" + (int) StrictMath.pow(20_000, value))
                .collect(Collectors.joining(" "));
        var document = new Document();
        document.add(new TextField("text", text, Field.Store.YES));
        document.add(new IntField("number", number, Field.Store.YES));
        if (number % 20 == 0) {
            document.add(new KnnByteVectorField("vector", vector()));
        }
        return document;
    }

    static void index(Directory directory, int count) throws Exception {
        var configuration = new IndexWriterConfig(new StandardAnalyzer()).setMaxBufferedDocs(count / 12)
                .setIndexSort(new Sort(IntField.newSortField("number", false, SortedNumericSelector.Type.MIN)));
        try (var writer = new IndexWriter(directory, configuration)) {
            for (int number = 0; number < count; number++) {
                writer.addDocument(document(number));
            }
            writer.deleteDocuments(IntField.newRangeQuery("number", 100, 199));
            writer.forceMerge(1);
        }
    }

    static String answer(IndexSearcher searcher, Query query) throws Exception {
        return searcher.count(query) + " hits " + Arrays.stream(searcher.search(query, 3).scoreDocs)
                .map(hit -> hit.doc + "=" + hit.score).toList();
    }

    public static void main(String[] arguments) throws Exception {
        String name = arguments[0];
        try (var directory = new MMapDirectory(Path.of(name))) {
            index(directory, Integer.parseInt(arguments[1]));
            try (var reader = DirectoryReader.open(directory); var checker = new CheckIndex(directory)) {
                var searcher = new IndexSearcher(reader);
                for (String text : QUERIES) {
                    Query query = new QueryParser("text", new StandardAnalyzer()).parse(text);
                    System.out.println(name + " " + text + ": " + answer(searcher, query));
                }
                Query nearest = new KnnByteVectorQuery("vector", vector(), 3, IntField.newRangeQuery("number", 0, 80));
                System.out.println(name + " nearest: " + answer(searcher, nearest));
                System.out.println(name + " stored: " + searcher.storedFields().document(1234).get("text"));
                System.out.println(name + " is clean: " + checker.checkIndex().clean);
            }
        }
    }
}
