from memfold.cli.entry import run

run()
