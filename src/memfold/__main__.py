from memfold.cli.main import run

run()
