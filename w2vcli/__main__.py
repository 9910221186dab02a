from w2vcli.cli.programs import w2v

w2v()
