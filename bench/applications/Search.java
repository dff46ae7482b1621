package applications;

import java.util.List;
import java.util.concurrent.Callable;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;

/** Lucene builds an index, and answers boolean, phrase and prefix queries from it. */
class Search implements Callable<Long> {
    final List<String> words = Steady.words(120_000);

    public Long call() throws Exception {
        var directory = new ByteBuffersDirectory();
        try (var writer = new IndexWriter(directory, new IndexWriterConfig(new StandardAnalyzer()))) {
            for (int i = 0; i < words.size(); i += 40) {
                writer.addDocument(List.of(new IntPoint("number", i),
                        new TextField("text", String.join(" ", words.subList(i, i + 40)), Field.Store.YES)));
            }
        }
        long sum = 0;
        try (var reader = DirectoryReader.open(directory)) {
            var searcher = new IndexSearcher(reader);
            for (int i = 0; i < 1200; i += 3) {
                var either = new BooleanQuery.Builder();
                words.subList(i, i + 3).forEach(word ->
                        either.add(new TermQuery(new Term("text", word)), BooleanClause.Occur.SHOULD));
                sum += searcher.search(either.build(), 10).scoreDocs[0].doc;
                sum += searcher.count(new PhraseQuery("text", words.get(i), words.get(i + 1)));
                sum += searcher.count(new PrefixQuery(new Term("text", words.get(i).substring(0, 2))));
            }
        }
        return sum;
    }
}
