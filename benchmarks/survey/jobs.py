"""What the survey times. A name stands for one of `values` or `files`, made off the clock."""

COMMANDS = """
demo --out {out}
experiment {experiment_file} --out {out}
data list
data get general-de-en
train --source {english_file} --target {german_file} --out {out}
train --source {english_file} --target {german_file} --out {out} --model phrase
translate {base.model_folder} < {sentence_file}
translate {base.phrase_folder} < {sentence_file}
translate {base.model_folder} --kbest 100 < {sentence_file}
translate {base.model_folder} --explain < {sentence_file}
translate {base.model_folder} --glossary {glossary_file} < {sentence_file}
tune {base.model_folder} --source {sentence_file} --reference {reference_file} --out {out}
adapt {base.german_model_folder} --questions {csv_file} --task query --parser {parser_folder} \
--database {facts_file} --epochs 1 --out {out}
rerank train --nbest {nbest_file} --source {list_source_file} --reference {list_reference_file} \
--out {out}
rerank apply {base.reranker_folder} --source {list_source_file} --nbest {nbest_file}
score --reference {german_file} {garbled_file} {target_file}
parser train --questions {question_file} --queries {funql_file} --database {facts_file} --out {out}
parser adapt {parser_folder} --questions {question_file} --answers {answer_file} \
--database {facts_file} --epochs 1 --out {out}
parse {parser_folder} < {question_file}
query {facts_file} < {funql_file}
query {sqlite_file} < {sql_file}
ask {base.german_model_folder} --parser {parser_folder} --database {facts_file} \
< {german_question_file}
align {bitext_file}
lm train --out {out} < {target_file}
lm score {base.lm_file} < {target_file}
lm convert {arpa_file} {out}
extract --bitext {bitext_file} --alignment {links_file} < {token_file}
grammar convert {grammar_file} {out}.bin
grammar export {phrase_folder} {out} --moses
decode --grammar {grammar_file} --lm {base.lm_file} --weights {weights_file} < {token_file}
syntax train {tree_file} --out {out}
syntax parse {base.pcfg_file} < {sentence_file}
syntax preorder --preorder head-final --trees < {tree_file}
""".strip().splitlines()

CALLS = """
gmt.read_parallel(english_file, german_file)
gmt.ParallelText.from_pairs(text)
gmt.Tokenizer().batch(german)
gmt.train(text, tune=False)
gmt.load(model_folder)
trained.save(out)
model.translate(sentences)
phrase_model.translate(sentences)
[model.kbest(each, 100).texts for each in sentences]
[model.explain(each) for each in sentences]
[model.force(*pair) for pair in zip(sentences, references)]
gmt.read_glossary(glossary_file)
gmt.Glossary.of_raw(terms, model.tokenizer)
model.with_weights(weights)
model.with_rule_features({"Length": lambda rule: len(rule.target)}).translate(sentences)
gmt.tune(model, dev, optimizer="mert", iterations=3)
gmt.tune(model, dev, optimizer="mira", iterations=3)
gmt.tune(model, dev, optimizer="pro", iterations=3)
gmt.tune(model, dev, optimizer="xbleu", iterations=3)
gmt.adapt(german_model, examples, task, epochs=1)
gmt.adapt(german_model, examples, gmt.Judge(is_short, cache=out), epochs=1)
list(gmt.adapt_by_epoch(german_model, examples, task, epochs=1, grow=False, shards=2))
gmt.cross_validate(german_model, examples, task, folds=2, epochs=1)
gmt.read_questions(csv_file)
gmt.read_examples(csv_file, task)
gmt.QueryTask(parser, database).respond(questions)
gmt.SqlTask(sql_parser, sqlite).respond(questions)
gmt.read_examples(csv_file, gmt.MatchTask(parser))
list(gmt.read_nbest(nbest_file))
[gmt.moses_lines(each, 0, ["LanguageModel"]) for each in kbests]
gmt.train_reranker(lists, list_examples)
gmt.train_reranker(lists, list_examples, optimizer="pro")
gmt.load_reranker(reranker_folder)
reranker.best(list_sources, lists)
gmt.train_parser(questions, funql, entities=names)
gmt.train_parser(questions, sql, entities=sql_names)
gmt.load_parser(parser_folder)
gmt.load_parser(sql_parser_folder)
parser.parse(questions)
sql_parser.parse(questions)
parser.save(out)
gmt.adapt_parser(parser, answered, gmt.answer_feedback(database), epochs=1)
list(map(gmt.canonical_query, sql))
list(map(gmt.same_query, prolog, prolog[1:]))
gmt.sqlite_entities(sqlite_file)
gmt.Database.load(facts_file)
database.entities()
list(map(database.answer, funql))
[database.answer(each, "prolog") for each in prolog]
list(map(gmt.SqlDatabase(sqlite_file).answer, sql))
gmt.ask(german_model, german_questions, parser, database)
gmt.load_experiment(experiment_file)
gmt.run_experiment(experiment_file, out)
gmt.run_seeds(experiment_file, out, [1, 2], systems=["exec"])
gmt.load_geoquery()
gmt.load_geoquery_sql()
gmt.load_nlmaps()
gmt.load_free917()
gmt.load_general_de_en()
gmt.load_demo()
gmt.load_demo_corpus()
gmt.read_bitext(bitext_file)
gmt.align(sources, targets)
gmt.read_alignments(links_file)
gmt.alignment_error_rate(links, sure=links)
gmt.LanguageModel.train(targets)
gmt.LanguageModel.load(arpa_file)
gmt.LanguageModel.load(lm_file)
lm.save(f"{out}.arpa")
lm.score(targets)
gmt.Extractor(sources, targets, links)
gmt.Extractor.load(index_file)
extractor.rules_for(tokens)
gmt.Grammar.load(grammar_file)
gmt.Grammar(rules)
list(phrases)
grammar.save(out)
gmt.read_phrase_table(table_file)
gmt.write_phrase_table(phrases, out)
gmt.Weights.load(weights_file)
weights.save(out)
gmt.Decoder(grammar, lm, weights).translate(tokens)
gmt.Forest(edges, edges[-1].head).kbest(10).texts
[each.inside() and each.outside() for each in forests]
[each.expected_features() for each in forests]
[each.envelope({"WordPenalty": 1}) for each in forests]
[each.edges for each in forests[::5]]
gmt.read_trees(tree_file)
gmt.write_trees(out, trees)
list(map(gmt.Tree.parse, tree_lines))
[each.dependencies() for each in trees]
gmt.Pcfg.train(trees)
gmt.Pcfg.load(pcfg_file)
pcfg.parse_all(tokens)
gmt.Preordering("head-final").reorder(trees)
gmt.Preordering.learn(treebank[2], treebank[3])
gmt.extract_tree_rules(*treebank, side="source")
gmt.tree_to_string(*treebank)
gmt.string_to_tree(*mirrored)
tree_decoder.translate(map(gmt.tree_input, treebank[2][::30]))
list(map(gmt.target_tree, string_decoder.kbest_all(mirrored[0][::30], 1)))
gmt.corpus_bleu(garbled, german)
list(map(gmt.sentence_bleu, garbled, german))
gmt.sentence_chrf(garbled, german[0])
gmt.bleu_statistics(garbled, german[0])
gmt.bleu_from_statistics(bleu.statistics)
gmt.bleu_p_value(bleu, other_bleu)
gmt.score_answers(parsed=parsed, correct=correct)
gmt.f1_p_value(f1, other_f1)
gmt.approximate_randomization(bleu.statistics, other_bleu.statistics, gmt.bleu_from_statistics)
gmt.line_search(features, statistics, [1] * 8, range(8))
gmt.optimize_weights(features, statistics, [1] * 8)
gmt.expected_score(features, statistics, [1] * 8)
""".strip().splitlines()
