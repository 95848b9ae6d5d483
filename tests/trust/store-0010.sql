BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0010');
CREATE TABLE blobs (
	"key" TEXT NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE code_files (
	project TEXT NOT NULL, 
	path TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	skipped TEXT, 
	lines INTEGER NOT NULL, 
	definitions INTEGER NOT NULL, 
	imports INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (project, path)
);
CREATE TABLE events (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	run TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	at TEXT NOT NULL, 
	command TEXT, 
	completeness BIGINT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "events" VALUES(1,'523410c77c195d59','73f9b40dcec2','message','2026-03-01T09:00:04.000000+00:00',NULL,0,'{"kind":"message","id":"523410c77c195d59","run":"73f9b40dcec2","at":"2026-03-01T09:00:04Z","actor":"user","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:1","text":"Add a search box"}');
INSERT INTO "events" VALUES(2,'7f364ca44258b6ca','73f9b40dcec2','model_call','2026-03-01T09:00:08.000000+00:00',NULL,12801,'{"kind":"model_call","id":"7f364ca44258b6ca","run":"73f9b40dcec2","at":"2026-03-01T09:00:08Z","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:2","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(3,'92f1bba6b6a599a2','73f9b40dcec2','tool_call','2026-03-01T09:00:08.000000+00:00','npm test',2,'{"kind":"tool_call","id":"92f1bba6b6a599a2","run":"73f9b40dcec2","at":"2026-03-01T09:00:08Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:2","tool":"Bash","action":"shell","command":"npm test","output":"npm error Missing script: \"test\"","exit_code":1}');
INSERT INTO "events" VALUES(4,'c2107c98a8c04848','73f9b40dcec2','model_call','2026-03-01T09:00:14.000000+00:00',NULL,12801,'{"kind":"model_call","id":"c2107c98a8c04848","run":"73f9b40dcec2","at":"2026-03-01T09:00:14Z","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:4","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(5,'086f18bf577864ae','73f9b40dcec2','tool_call','2026-03-01T09:00:14.000000+00:00','pnpm vitest run',1,'{"kind":"tool_call","id":"086f18bf577864ae","run":"73f9b40dcec2","at":"2026-03-01T09:00:14Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:4","tool":"Bash","action":"shell","command":"pnpm vitest run","output":"Tests  12 passed (12)","exit_code":0}');
INSERT INTO "events" VALUES(6,'4e2e3b10c6ed61f6','73f9b40dcec2','model_call','2026-03-01T09:00:20.000000+00:00',NULL,12801,'{"kind":"model_call","id":"4e2e3b10c6ed61f6","run":"73f9b40dcec2","at":"2026-03-01T09:00:20Z","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:6","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(7,'f7a50c476b197b9a','73f9b40dcec2','tool_call','2026-03-01T09:00:20.000000+00:00','yarn lint',2,'{"kind":"tool_call","id":"f7a50c476b197b9a","run":"73f9b40dcec2","at":"2026-03-01T09:00:20Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:6","tool":"Bash","action":"shell","command":"yarn lint","output":"error Command \"lint\" not found.","exit_code":1}');
INSERT INTO "events" VALUES(8,'e9db050f8eb93f2a','73f9b40dcec2','model_call','2026-03-01T09:00:26.000000+00:00',NULL,12801,'{"kind":"model_call","id":"e9db050f8eb93f2a","run":"73f9b40dcec2","at":"2026-03-01T09:00:26Z","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:8","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(9,'8a58f121b8ceaa83','73f9b40dcec2','tool_call','2026-03-01T09:00:26.000000+00:00','yarn check:style',1,'{"kind":"tool_call","id":"8a58f121b8ceaa83","run":"73f9b40dcec2","at":"2026-03-01T09:00:26Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:8","tool":"Bash","action":"shell","command":"yarn check:style","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(10,'013bcef3103fe369','73f9b40dcec2','model_call','2026-03-01T09:00:32.000000+00:00',NULL,12801,'{"kind":"model_call","id":"013bcef3103fe369","run":"73f9b40dcec2","at":"2026-03-01T09:00:32Z","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:10","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(11,'47fb87bccd21658f','73f9b40dcec2','tool_call','2026-03-01T09:00:32.000000+00:00','python tool.py',2,'{"kind":"tool_call","id":"47fb87bccd21658f","run":"73f9b40dcec2","at":"2026-03-01T09:00:32Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:10","tool":"Bash","action":"shell","command":"python tool.py","output":"bash: python: command not found","exit_code":127}');
INSERT INTO "events" VALUES(12,'7cfe735a548c0d28','73f9b40dcec2','model_call','2026-03-01T09:00:38.000000+00:00',NULL,12801,'{"kind":"model_call","id":"7cfe735a548c0d28","run":"73f9b40dcec2","at":"2026-03-01T09:00:38Z","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:12","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(13,'926864f4c6d75d8c','73f9b40dcec2','tool_call','2026-03-01T09:00:38.000000+00:00','python3 tool.py',1,'{"kind":"tool_call","id":"926864f4c6d75d8c","run":"73f9b40dcec2","at":"2026-03-01T09:00:38Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl:12","tool":"Bash","action":"shell","command":"python3 tool.py","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(14,'c06ca6378fcd1c1b','8756941d0c7f','message','2026-03-02T09:00:04.000000+00:00',NULL,0,'{"kind":"message","id":"c06ca6378fcd1c1b","run":"8756941d0c7f","at":"2026-03-02T09:00:04Z","actor":"user","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:1","text":"Add a search box"}');
INSERT INTO "events" VALUES(15,'ba3b44f4baf4fdd0','8756941d0c7f','model_call','2026-03-02T09:00:08.000000+00:00',NULL,12801,'{"kind":"model_call","id":"ba3b44f4baf4fdd0","run":"8756941d0c7f","at":"2026-03-02T09:00:08Z","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:2","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(16,'e16f962f1d3ef430','8756941d0c7f','tool_call','2026-03-02T09:00:08.000000+00:00','npm test',2,'{"kind":"tool_call","id":"e16f962f1d3ef430","run":"8756941d0c7f","at":"2026-03-02T09:00:08Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:2","tool":"Bash","action":"shell","command":"npm test","output":"npm error Missing script: \"test\"","exit_code":1}');
INSERT INTO "events" VALUES(17,'2ba75c5f648fd8b0','8756941d0c7f','model_call','2026-03-02T09:00:14.000000+00:00',NULL,12801,'{"kind":"model_call","id":"2ba75c5f648fd8b0","run":"8756941d0c7f","at":"2026-03-02T09:00:14Z","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:4","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(18,'499c2f58d1be01cf','8756941d0c7f','tool_call','2026-03-02T09:00:14.000000+00:00','pnpm vitest run',1,'{"kind":"tool_call","id":"499c2f58d1be01cf","run":"8756941d0c7f","at":"2026-03-02T09:00:14Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:4","tool":"Bash","action":"shell","command":"pnpm vitest run","output":"Tests  12 passed (12)","exit_code":0}');
INSERT INTO "events" VALUES(19,'db49ec5f300f1cb7','8756941d0c7f','model_call','2026-03-02T09:00:20.000000+00:00',NULL,12801,'{"kind":"model_call","id":"db49ec5f300f1cb7","run":"8756941d0c7f","at":"2026-03-02T09:00:20Z","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:6","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(20,'7881cb4c805088a2','8756941d0c7f','tool_call','2026-03-02T09:00:20.000000+00:00','yarn lint',2,'{"kind":"tool_call","id":"7881cb4c805088a2","run":"8756941d0c7f","at":"2026-03-02T09:00:20Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:6","tool":"Bash","action":"shell","command":"yarn lint","output":"error Command \"lint\" not found.","exit_code":1}');
INSERT INTO "events" VALUES(21,'b7aa77ca774ab48c','8756941d0c7f','model_call','2026-03-02T09:00:26.000000+00:00',NULL,12801,'{"kind":"model_call","id":"b7aa77ca774ab48c","run":"8756941d0c7f","at":"2026-03-02T09:00:26Z","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:8","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(22,'e34f36fc5b33ea14','8756941d0c7f','tool_call','2026-03-02T09:00:26.000000+00:00','yarn check:style',1,'{"kind":"tool_call","id":"e34f36fc5b33ea14","run":"8756941d0c7f","at":"2026-03-02T09:00:26Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:8","tool":"Bash","action":"shell","command":"yarn check:style","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(23,'c00754162e466907','8756941d0c7f','model_call','2026-03-02T09:00:32.000000+00:00',NULL,12801,'{"kind":"model_call","id":"c00754162e466907","run":"8756941d0c7f","at":"2026-03-02T09:00:32Z","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:10","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(24,'6655ff2add7c3b98','8756941d0c7f','tool_call','2026-03-02T09:00:32.000000+00:00','python tool.py',2,'{"kind":"tool_call","id":"6655ff2add7c3b98","run":"8756941d0c7f","at":"2026-03-02T09:00:32Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:10","tool":"Bash","action":"shell","command":"python tool.py","output":"bash: python: command not found","exit_code":127}');
INSERT INTO "events" VALUES(25,'f66b400f8d95ea4f','8756941d0c7f','model_call','2026-03-02T09:00:38.000000+00:00',NULL,12801,'{"kind":"model_call","id":"f66b400f8d95ea4f","run":"8756941d0c7f","at":"2026-03-02T09:00:38Z","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:12","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(26,'d7e11d84ad9f8665','8756941d0c7f','tool_call','2026-03-02T09:00:38.000000+00:00','python3 tool.py',1,'{"kind":"tool_call","id":"d7e11d84ad9f8665","run":"8756941d0c7f","at":"2026-03-02T09:00:38Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl:12","tool":"Bash","action":"shell","command":"python3 tool.py","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(27,'d5fece6902a85fd4','05b298fa14a7','message','2026-03-03T09:00:04.000000+00:00',NULL,0,'{"kind":"message","id":"d5fece6902a85fd4","run":"05b298fa14a7","at":"2026-03-03T09:00:04Z","actor":"user","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:1","text":"Add a search box"}');
INSERT INTO "events" VALUES(28,'4d2760366419b253','05b298fa14a7','model_call','2026-03-03T09:00:08.000000+00:00',NULL,12801,'{"kind":"model_call","id":"4d2760366419b253","run":"05b298fa14a7","at":"2026-03-03T09:00:08Z","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:2","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(29,'afbb24d51dca5dcf','05b298fa14a7','tool_call','2026-03-03T09:00:08.000000+00:00','npm test',2,'{"kind":"tool_call","id":"afbb24d51dca5dcf","run":"05b298fa14a7","at":"2026-03-03T09:00:08Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:2","tool":"Bash","action":"shell","command":"npm test","output":"npm error Missing script: \"test\"","exit_code":1}');
INSERT INTO "events" VALUES(30,'2f9ffef53dcfc43e','05b298fa14a7','model_call','2026-03-03T09:00:14.000000+00:00',NULL,12801,'{"kind":"model_call","id":"2f9ffef53dcfc43e","run":"05b298fa14a7","at":"2026-03-03T09:00:14Z","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:4","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(31,'880a56cde19c3444','05b298fa14a7','tool_call','2026-03-03T09:00:14.000000+00:00','pnpm vitest run',1,'{"kind":"tool_call","id":"880a56cde19c3444","run":"05b298fa14a7","at":"2026-03-03T09:00:14Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:4","tool":"Bash","action":"shell","command":"pnpm vitest run","output":"Tests  12 passed (12)","exit_code":0}');
INSERT INTO "events" VALUES(32,'fadff650668f3ddf','05b298fa14a7','model_call','2026-03-03T09:00:20.000000+00:00',NULL,12801,'{"kind":"model_call","id":"fadff650668f3ddf","run":"05b298fa14a7","at":"2026-03-03T09:00:20Z","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:6","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(33,'20e6a99435cf1422','05b298fa14a7','tool_call','2026-03-03T09:00:20.000000+00:00','yarn lint',2,'{"kind":"tool_call","id":"20e6a99435cf1422","run":"05b298fa14a7","at":"2026-03-03T09:00:20Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:6","tool":"Bash","action":"shell","command":"yarn lint","output":"error Command \"lint\" not found.","exit_code":1}');
INSERT INTO "events" VALUES(34,'915845811c476bc2','05b298fa14a7','model_call','2026-03-03T09:00:26.000000+00:00',NULL,12801,'{"kind":"model_call","id":"915845811c476bc2","run":"05b298fa14a7","at":"2026-03-03T09:00:26Z","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:8","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(35,'5a412cb027512961','05b298fa14a7','tool_call','2026-03-03T09:00:26.000000+00:00','yarn check:style',1,'{"kind":"tool_call","id":"5a412cb027512961","run":"05b298fa14a7","at":"2026-03-03T09:00:26Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:8","tool":"Bash","action":"shell","command":"yarn check:style","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(36,'b02dc66d8b87ad8c','05b298fa14a7','model_call','2026-03-03T09:00:32.000000+00:00',NULL,12801,'{"kind":"model_call","id":"b02dc66d8b87ad8c","run":"05b298fa14a7","at":"2026-03-03T09:00:32Z","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:10","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(37,'311d491f669b3d2c','05b298fa14a7','tool_call','2026-03-03T09:00:32.000000+00:00','python tool.py',2,'{"kind":"tool_call","id":"311d491f669b3d2c","run":"05b298fa14a7","at":"2026-03-03T09:00:32Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:10","tool":"Bash","action":"shell","command":"python tool.py","output":"bash: python: command not found","exit_code":127}');
INSERT INTO "events" VALUES(38,'35a97258e736a3c2','05b298fa14a7','model_call','2026-03-03T09:00:38.000000+00:00',NULL,12801,'{"kind":"model_call","id":"35a97258e736a3c2","run":"05b298fa14a7","at":"2026-03-03T09:00:38Z","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:12","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(39,'3ef63de214f71603','05b298fa14a7','tool_call','2026-03-03T09:00:38.000000+00:00','python3 tool.py',1,'{"kind":"tool_call","id":"3ef63de214f71603","run":"05b298fa14a7","at":"2026-03-03T09:00:38Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl:12","tool":"Bash","action":"shell","command":"python3 tool.py","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(40,'df459603f93d1ea6','6abae26bf9bd','message','2026-03-04T09:00:04.000000+00:00',NULL,0,'{"kind":"message","id":"df459603f93d1ea6","run":"6abae26bf9bd","at":"2026-03-04T09:00:04Z","actor":"user","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:1","text":"Add a search box"}');
INSERT INTO "events" VALUES(41,'2f23c2df9f4a4b5a','6abae26bf9bd','model_call','2026-03-04T09:00:08.000000+00:00',NULL,12801,'{"kind":"model_call","id":"2f23c2df9f4a4b5a","run":"6abae26bf9bd","at":"2026-03-04T09:00:08Z","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:2","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(42,'508d14114a993a9e','6abae26bf9bd','tool_call','2026-03-04T09:00:08.000000+00:00','npm test',2,'{"kind":"tool_call","id":"508d14114a993a9e","run":"6abae26bf9bd","at":"2026-03-04T09:00:08Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:2","tool":"Bash","action":"shell","command":"npm test","output":"npm error Missing script: \"test\"","exit_code":1}');
INSERT INTO "events" VALUES(43,'dc076bee5de9b537','6abae26bf9bd','model_call','2026-03-04T09:00:14.000000+00:00',NULL,12801,'{"kind":"model_call","id":"dc076bee5de9b537","run":"6abae26bf9bd","at":"2026-03-04T09:00:14Z","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:4","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(44,'9d930f458c50ace4','6abae26bf9bd','tool_call','2026-03-04T09:00:14.000000+00:00','pnpm vitest run',1,'{"kind":"tool_call","id":"9d930f458c50ace4","run":"6abae26bf9bd","at":"2026-03-04T09:00:14Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:4","tool":"Bash","action":"shell","command":"pnpm vitest run","output":"Tests  12 passed (12)","exit_code":0}');
INSERT INTO "events" VALUES(45,'ca90642cdbaab689','6abae26bf9bd','model_call','2026-03-04T09:00:20.000000+00:00',NULL,12801,'{"kind":"model_call","id":"ca90642cdbaab689","run":"6abae26bf9bd","at":"2026-03-04T09:00:20Z","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:6","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(46,'be3af69c5bca274d','6abae26bf9bd','tool_call','2026-03-04T09:00:20.000000+00:00','yarn lint',2,'{"kind":"tool_call","id":"be3af69c5bca274d","run":"6abae26bf9bd","at":"2026-03-04T09:00:20Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:6","tool":"Bash","action":"shell","command":"yarn lint","output":"error Command \"lint\" not found.","exit_code":1}');
INSERT INTO "events" VALUES(47,'874bf614579a9263','6abae26bf9bd','model_call','2026-03-04T09:00:26.000000+00:00',NULL,12801,'{"kind":"model_call","id":"874bf614579a9263","run":"6abae26bf9bd","at":"2026-03-04T09:00:26Z","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:8","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(48,'031a0167eacc03fc','6abae26bf9bd','tool_call','2026-03-04T09:00:26.000000+00:00','yarn check:style',1,'{"kind":"tool_call","id":"031a0167eacc03fc","run":"6abae26bf9bd","at":"2026-03-04T09:00:26Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:8","tool":"Bash","action":"shell","command":"yarn check:style","output":"ok","exit_code":0}');
INSERT INTO "events" VALUES(49,'e97a902776ab3143','6abae26bf9bd','model_call','2026-03-04T09:00:32.000000+00:00',NULL,12801,'{"kind":"model_call","id":"e97a902776ab3143","run":"6abae26bf9bd","at":"2026-03-04T09:00:32Z","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:10","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(50,'3d926b3aeedfca7b','6abae26bf9bd','tool_call','2026-03-04T09:00:32.000000+00:00','python tool.py',2,'{"kind":"tool_call","id":"3d926b3aeedfca7b","run":"6abae26bf9bd","at":"2026-03-04T09:00:32Z","status":"failure","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:10","tool":"Bash","action":"shell","command":"python tool.py","output":"bash: python: command not found","exit_code":127}');
INSERT INTO "events" VALUES(51,'2b14edce26207e76','6abae26bf9bd','model_call','2026-03-04T09:00:38.000000+00:00',NULL,12801,'{"kind":"model_call","id":"2b14edce26207e76","run":"6abae26bf9bd","at":"2026-03-04T09:00:38Z","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:12","usage":{"input_tokens":1200,"output_tokens":50,"cache_read_tokens":9000,"cache_write_tokens":null},"model":"a-model","tools":["Bash"]}');
INSERT INTO "events" VALUES(52,'712d305943e1e81a','6abae26bf9bd','tool_call','2026-03-04T09:00:38.000000+00:00','python3 tool.py',1,'{"kind":"tool_call","id":"712d305943e1e81a","run":"6abae26bf9bd","at":"2026-03-04T09:00:38Z","status":"success","seconds":2.0,"folder":"/home/dev/shop","pointer":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl:12","tool":"Bash","action":"shell","command":"python3 tool.py","output":"ok","exit_code":0}');
CREATE TABLE feedback (
	id TEXT NOT NULL, 
	run TEXT, 
	finding TEXT, 
	at TEXT, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "feedback" VALUES('9a8010a2839fdc66','73f9b40dcec2',NULL,'2026-03-01T09:00:08.000000+00:00','{"id":"9a8010a2839fdc66","judge":"check","name":"test","score":0.0,"raw":"exit status 1","at":"2026-03-01T09:00:08Z","run":"73f9b40dcec2","event":"92f1bba6b6a599a2","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('310bc47766604ed3','73f9b40dcec2',NULL,'2026-03-01T09:00:14.000000+00:00','{"id":"310bc47766604ed3","judge":"check","name":"test","score":1.0,"raw":"Tests 12 passed (12)","at":"2026-03-01T09:00:14Z","run":"73f9b40dcec2","event":"086f18bf577864ae","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('22eaac5c44bac505','73f9b40dcec2',NULL,'2026-03-01T09:00:20.000000+00:00','{"id":"22eaac5c44bac505","judge":"check","name":"lint","score":0.0,"raw":"exit status 1","at":"2026-03-01T09:00:20Z","run":"73f9b40dcec2","event":"f7a50c476b197b9a","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('163005f36f967771','8756941d0c7f',NULL,'2026-03-02T09:00:08.000000+00:00','{"id":"163005f36f967771","judge":"check","name":"test","score":0.0,"raw":"exit status 1","at":"2026-03-02T09:00:08Z","run":"8756941d0c7f","event":"e16f962f1d3ef430","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('ce8f8f9e266d70c4','8756941d0c7f',NULL,'2026-03-02T09:00:14.000000+00:00','{"id":"ce8f8f9e266d70c4","judge":"check","name":"test","score":1.0,"raw":"Tests 12 passed (12)","at":"2026-03-02T09:00:14Z","run":"8756941d0c7f","event":"499c2f58d1be01cf","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('12ea83cd05cbfe07','8756941d0c7f',NULL,'2026-03-02T09:00:20.000000+00:00','{"id":"12ea83cd05cbfe07","judge":"check","name":"lint","score":0.0,"raw":"exit status 1","at":"2026-03-02T09:00:20Z","run":"8756941d0c7f","event":"7881cb4c805088a2","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('61051603ba072f41','05b298fa14a7',NULL,'2026-03-03T09:00:08.000000+00:00','{"id":"61051603ba072f41","judge":"check","name":"test","score":0.0,"raw":"exit status 1","at":"2026-03-03T09:00:08Z","run":"05b298fa14a7","event":"afbb24d51dca5dcf","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('017cbb56db0c3c4f','05b298fa14a7',NULL,'2026-03-03T09:00:14.000000+00:00','{"id":"017cbb56db0c3c4f","judge":"check","name":"test","score":1.0,"raw":"Tests 12 passed (12)","at":"2026-03-03T09:00:14Z","run":"05b298fa14a7","event":"880a56cde19c3444","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('22328e851a0e0661','05b298fa14a7',NULL,'2026-03-03T09:00:20.000000+00:00','{"id":"22328e851a0e0661","judge":"check","name":"lint","score":0.0,"raw":"exit status 1","at":"2026-03-03T09:00:20Z","run":"05b298fa14a7","event":"20e6a99435cf1422","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('3058db835d2b6604','6abae26bf9bd',NULL,'2026-03-04T09:00:08.000000+00:00','{"id":"3058db835d2b6604","judge":"check","name":"test","score":0.0,"raw":"exit status 1","at":"2026-03-04T09:00:08Z","run":"6abae26bf9bd","event":"508d14114a993a9e","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('733c0e6d0cdf52de','6abae26bf9bd',NULL,'2026-03-04T09:00:14.000000+00:00','{"id":"733c0e6d0cdf52de","judge":"check","name":"test","score":1.0,"raw":"Tests 12 passed (12)","at":"2026-03-04T09:00:14Z","run":"6abae26bf9bd","event":"9d930f458c50ace4","finding":null,"comment":null,"author":null}');
INSERT INTO "feedback" VALUES('d67a9518d3a69d9a','6abae26bf9bd',NULL,'2026-03-04T09:00:20.000000+00:00','{"id":"d67a9518d3a69d9a","judge":"check","name":"lint","score":0.0,"raw":"exit status 1","at":"2026-03-04T09:00:20Z","run":"6abae26bf9bd","event":"be3af69c5bca274d","finding":null,"comment":null,"author":null}');
CREATE TABLE findings (
	id TEXT NOT NULL, 
	current BOOLEAN NOT NULL, 
	closed_at TEXT, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "findings" VALUES('b9dab0ca6e72',1,NULL,'{"id":"b9dab0ca6e72","kind":"friction","detector":"correlated-commands","title":"`yarn check:style` is followed by `python tool.py` 4 times in 4","causes":[["correlated-commands","yarn check:style"]],"projects":["example.com/acme/shop"],"runs":4,"of_runs":4,"occurrences":4,"first_seen":"2026-03-01T09:00:26Z","last_seen":"2026-03-04T09:00:26Z","cost":{"calls":4,"tokens":5000,"seconds":24.0},"weight":7.3,"evidence":[{"run":"6abae26bf9bd","event":"031a0167eacc03fc","at":"2026-03-04T09:00:26Z","action":"yarn check:style","result":"then python tool.py","recovery":null,"recovery_event":null,"diff":null},{"run":"05b298fa14a7","event":"5a412cb027512961","at":"2026-03-03T09:00:26Z","action":"yarn check:style","result":"then python tool.py","recovery":null,"recovery_event":null,"diff":null},{"run":"8756941d0c7f","event":"e34f36fc5b33ea14","at":"2026-03-02T09:00:26Z","action":"yarn check:style","result":"then python tool.py","recovery":null,"recovery_event":null,"diff":null},{"run":"73f9b40dcec2","event":"8a58f121b8ceaa83","at":"2026-03-01T09:00:26Z","action":"yarn check:style","result":"then python tool.py","recovery":null,"recovery_event":null,"diff":null}],"fix":null,"no_fix":null,"status":"open","details":{},"severity":"low","impact":"4 calls, 5.0k tokens, 24 s in 4 of 4 runs","confidence":0.66,"recommendation":"Join the two in one task or script, so that neither can be forgotten.","threads":[{"run":"73f9b40dcec2","source":"claude-code","native_id":"7f1f645e-f2a7-4a0d-89e1-de127d15ce23","url":null,"user":"dev","at":"2026-03-01T09:00:04Z"},{"run":"6abae26bf9bd","source":"claude-code","native_id":"a16389b6-a599-4985-bcaf-eadcf50a8fa2","url":null,"user":"dev","at":"2026-03-04T09:00:04Z"},{"run":"05b298fa14a7","source":"claude-code","native_id":"aab6f315-68a1-4181-9316-afe9987e6be2","url":null,"user":"dev","at":"2026-03-03T09:00:04Z"},{"run":"8756941d0c7f","source":"claude-code","native_id":"21f44271-701c-4b75-9964-cf91c72a50d3","url":null,"user":"dev","at":"2026-03-02T09:00:04Z"}]}');
INSERT INTO "findings" VALUES('f21ed91b3410',1,NULL,'{"id":"f21ed91b3410","kind":"failure","detector":"failure","title":"`npm test` fails with `npm error Missing script: \"test\"`","causes":[["unknown task or subcommand","npm","npm error Missing script: \"test\""]],"projects":["example.com/acme/shop"],"runs":4,"of_runs":4,"occurrences":4,"first_seen":"2026-03-01T09:00:08Z","last_seen":"2026-03-04T09:00:08Z","cost":{"calls":4,"tokens":5000,"seconds":24.0},"weight":7.3,"evidence":[{"run":"6abae26bf9bd","event":"508d14114a993a9e","at":"2026-03-04T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","recovery":"pnpm vitest run","recovery_event":"9d930f458c50ace4","diff":null},{"run":"05b298fa14a7","event":"afbb24d51dca5dcf","at":"2026-03-03T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","recovery":"pnpm vitest run","recovery_event":"880a56cde19c3444","diff":null},{"run":"8756941d0c7f","event":"e16f962f1d3ef430","at":"2026-03-02T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","recovery":"pnpm vitest run","recovery_event":"499c2f58d1be01cf","diff":null},{"run":"73f9b40dcec2","event":"92f1bba6b6a599a2","at":"2026-03-01T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","recovery":"pnpm vitest run","recovery_event":"086f18bf577864ae","diff":null}],"fix":{"text":"Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`.","basis":"It worked after the failure in 4 of 4 runs.","exact":true,"kind":"variant","avoid":"npm test","use":"pnpm vitest run","personal":false,"agents":[]},"no_fix":null,"status":"open","details":{},"severity":"medium","impact":"4 calls, 5.0k tokens, 24 s in 4 of 4 runs","confidence":0.94,"recommendation":"Tell the agent: Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`.","threads":[{"run":"73f9b40dcec2","source":"claude-code","native_id":"7f1f645e-f2a7-4a0d-89e1-de127d15ce23","url":null,"user":"dev","at":"2026-03-01T09:00:04Z"},{"run":"6abae26bf9bd","source":"claude-code","native_id":"a16389b6-a599-4985-bcaf-eadcf50a8fa2","url":null,"user":"dev","at":"2026-03-04T09:00:04Z"},{"run":"05b298fa14a7","source":"claude-code","native_id":"aab6f315-68a1-4181-9316-afe9987e6be2","url":null,"user":"dev","at":"2026-03-03T09:00:04Z"},{"run":"8756941d0c7f","source":"claude-code","native_id":"21f44271-701c-4b75-9964-cf91c72a50d3","url":null,"user":"dev","at":"2026-03-02T09:00:04Z"}]}');
INSERT INTO "findings" VALUES('7f71eb07a8db',1,NULL,'{"id":"7f71eb07a8db","kind":"failure","detector":"failure","title":"`yarn lint` fails with `error Command \"lint\" not found`","causes":[["unknown task or subcommand","yarn","error Command \"lint\" not found."]],"projects":["example.com/acme/shop"],"runs":4,"of_runs":4,"occurrences":4,"first_seen":"2026-03-01T09:00:20Z","last_seen":"2026-03-04T09:00:20Z","cost":{"calls":4,"tokens":5000,"seconds":24.0},"weight":7.3,"evidence":[{"run":"6abae26bf9bd","event":"be3af69c5bca274d","at":"2026-03-04T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","recovery":"yarn check:style","recovery_event":"031a0167eacc03fc","diff":null},{"run":"05b298fa14a7","event":"20e6a99435cf1422","at":"2026-03-03T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","recovery":"yarn check:style","recovery_event":"5a412cb027512961","diff":null},{"run":"8756941d0c7f","event":"7881cb4c805088a2","at":"2026-03-02T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","recovery":"yarn check:style","recovery_event":"e34f36fc5b33ea14","diff":null},{"run":"73f9b40dcec2","event":"f7a50c476b197b9a","at":"2026-03-01T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","recovery":"yarn check:style","recovery_event":"8a58f121b8ceaa83","diff":null}],"fix":{"text":"Run `yarn check:style`, not `yarn lint`, which fails with `error Command \"lint\" not found`.","basis":"It worked after the failure in 4 of 4 runs.","exact":true,"kind":"variant","avoid":"yarn lint","use":"yarn check:style","personal":false,"agents":[]},"no_fix":null,"status":"open","details":{},"severity":"medium","impact":"4 calls, 5.0k tokens, 24 s in 4 of 4 runs","confidence":0.94,"recommendation":"Tell the agent: Run `yarn check:style`, not `yarn lint`, which fails with `error Command \"lint\" not found`.","threads":[{"run":"73f9b40dcec2","source":"claude-code","native_id":"7f1f645e-f2a7-4a0d-89e1-de127d15ce23","url":null,"user":"dev","at":"2026-03-01T09:00:04Z"},{"run":"6abae26bf9bd","source":"claude-code","native_id":"a16389b6-a599-4985-bcaf-eadcf50a8fa2","url":null,"user":"dev","at":"2026-03-04T09:00:04Z"},{"run":"05b298fa14a7","source":"claude-code","native_id":"aab6f315-68a1-4181-9316-afe9987e6be2","url":null,"user":"dev","at":"2026-03-03T09:00:04Z"},{"run":"8756941d0c7f","source":"claude-code","native_id":"21f44271-701c-4b75-9964-cf91c72a50d3","url":null,"user":"dev","at":"2026-03-02T09:00:04Z"}]}');
INSERT INTO "findings" VALUES('003daab5e291',1,NULL,'{"id":"003daab5e291","kind":"failure","detector":"failure","title":"`python` is not installed, but the agent keeps calling it","causes":[["command not found","python"]],"projects":["example.com/acme/shop"],"runs":4,"of_runs":4,"occurrences":4,"first_seen":"2026-03-01T09:00:32Z","last_seen":"2026-03-04T09:00:32Z","cost":{"calls":4,"tokens":5000,"seconds":24.0},"weight":7.3,"evidence":[{"run":"6abae26bf9bd","event":"3d926b3aeedfca7b","at":"2026-03-04T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","recovery":"python3 tool.py","recovery_event":"712d305943e1e81a","diff":null},{"run":"05b298fa14a7","event":"311d491f669b3d2c","at":"2026-03-03T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","recovery":"python3 tool.py","recovery_event":"3ef63de214f71603","diff":null},{"run":"8756941d0c7f","event":"6655ff2add7c3b98","at":"2026-03-02T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","recovery":"python3 tool.py","recovery_event":"d7e11d84ad9f8665","diff":null},{"run":"73f9b40dcec2","event":"47fb87bccd21658f","at":"2026-03-01T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","recovery":"python3 tool.py","recovery_event":"926864f4c6d75d8c","diff":null}],"fix":{"text":"Run `python3 tool.py`, not `python tool.py`, which fails with `python: command not found`.","basis":"It worked after the failure in 4 of 4 runs.","exact":true,"kind":"variant","avoid":"python tool.py","use":"python3 tool.py","personal":true,"agents":[]},"no_fix":null,"status":"open","details":{},"severity":"medium","impact":"4 calls, 5.0k tokens, 24 s in 4 of 4 runs","confidence":0.94,"recommendation":"Tell the agent: Run `python3 tool.py`, not `python tool.py`, which fails with `python: command not found`.","threads":[{"run":"73f9b40dcec2","source":"claude-code","native_id":"7f1f645e-f2a7-4a0d-89e1-de127d15ce23","url":null,"user":"dev","at":"2026-03-01T09:00:04Z"},{"run":"6abae26bf9bd","source":"claude-code","native_id":"a16389b6-a599-4985-bcaf-eadcf50a8fa2","url":null,"user":"dev","at":"2026-03-04T09:00:04Z"},{"run":"05b298fa14a7","source":"claude-code","native_id":"aab6f315-68a1-4181-9316-afe9987e6be2","url":null,"user":"dev","at":"2026-03-03T09:00:04Z"},{"run":"8756941d0c7f","source":"claude-code","native_id":"21f44271-701c-4b75-9964-cf91c72a50d3","url":null,"user":"dev","at":"2026-03-02T09:00:04Z"}]}');
CREATE TABLE folders (
	host TEXT NOT NULL, 
	path TEXT NOT NULL, 
	project TEXT NOT NULL, 
	PRIMARY KEY (host, path)
);
INSERT INTO "folders" VALUES('','/home/dev/shop','example.com/acme/shop');
CREATE TABLE graph_tools (
	project TEXT NOT NULL, 
	name TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (project, name)
);
CREATE TABLE installations (
	proposal TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (proposal)
);
INSERT INTO "installations" VALUES('1b2dd9910456','{"proposal":"1b2dd9910456","profile":"example.com/acme/shop","root":"/home/dev/shop","added":[{"kind":"block_line","path":"/home/dev/shop/AGENTS.md","id":"1b2dd9910456","text":"Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`.","at_top":false}],"removed":[]}');
CREATE TABLE interactions (
	id TEXT NOT NULL, 
	profile TEXT NOT NULL, 
	domain TEXT NOT NULL, 
	at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE jams (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	name TEXT NOT NULL, 
	saved_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	status TEXT NOT NULL, 
	priority INTEGER NOT NULL, 
	created_at TEXT NOT NULL, 
	sameness TEXT NOT NULL, 
	handed BOOLEAN NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE journal (
	number INTEGER NOT NULL, 
	at TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "journal" VALUES(1,'2026-12-27T11:53:04.175285+00:00','dev','transcript.read','/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl','{"at":"2026-12-27T11:53:04.175285Z","actor":"dev","action":"transcript.read","subject":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl","details":{"runs":["73f9b40dcec2"]}}');
INSERT INTO "journal" VALUES(2,'2026-12-27T11:53:04.176148+00:00','dev','transcript.read','/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl','{"at":"2026-12-27T11:53:04.176148Z","actor":"dev","action":"transcript.read","subject":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl","details":{"runs":["8756941d0c7f"]}}');
INSERT INTO "journal" VALUES(3,'2026-12-27T11:53:04.176252+00:00','dev','transcript.read','/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl','{"at":"2026-12-27T11:53:04.176252Z","actor":"dev","action":"transcript.read","subject":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl","details":{"runs":["05b298fa14a7"]}}');
INSERT INTO "journal" VALUES(4,'2026-12-27T11:53:04.176340+00:00','dev','transcript.read','/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl','{"at":"2026-12-27T11:53:04.176340Z","actor":"dev","action":"transcript.read","subject":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl","details":{"runs":["6abae26bf9bd"]}}');
INSERT INTO "journal" VALUES(5,'2026-12-27T11:53:04.244446+00:00','dev','findings.updated','','{"at":"2026-12-27T11:53:04.244446Z","actor":"dev","action":"findings.updated","subject":"","details":{"ids":["b9dab0ca6e72","f21ed91b3410","7f71eb07a8db","003daab5e291"]}}');
INSERT INTO "journal" VALUES(6,'2026-12-27T11:53:04.244590+00:00','dev','finding.new.correlated-commands','b9dab0ca6e72','{"at":"2026-12-27T11:53:04.244590Z","actor":"dev","action":"finding.new.correlated-commands","subject":"b9dab0ca6e72","details":{"projects":["example.com/acme/shop"]}}');
INSERT INTO "journal" VALUES(7,'2026-12-27T11:53:04.244676+00:00','dev','finding.new.failure','f21ed91b3410','{"at":"2026-12-27T11:53:04.244676Z","actor":"dev","action":"finding.new.failure","subject":"f21ed91b3410","details":{"projects":["example.com/acme/shop"]}}');
INSERT INTO "journal" VALUES(8,'2026-12-27T11:53:04.244752+00:00','dev','finding.new.failure','7f71eb07a8db','{"at":"2026-12-27T11:53:04.244752Z","actor":"dev","action":"finding.new.failure","subject":"7f71eb07a8db","details":{"projects":["example.com/acme/shop"]}}');
INSERT INTO "journal" VALUES(9,'2026-12-27T11:53:04.244832+00:00','dev','finding.new.failure','003daab5e291','{"at":"2026-12-27T11:53:04.244832Z","actor":"dev","action":"finding.new.failure","subject":"003daab5e291","details":{"projects":["example.com/acme/shop"]}}');
INSERT INTO "journal" VALUES(10,'2026-12-27T11:53:04.244908+00:00','dev','findings.drawn','diagnosis','{"at":"2026-12-27T11:53:04.244908Z","actor":"dev","action":"findings.drawn","subject":"diagnosis","details":{"inputs":"1b3526c33073"}}');
INSERT INTO "journal" VALUES(11,'2026-12-27T11:53:04.281380+00:00','dev','proposal.drafted','c4d118d4e4b6','{"at":"2026-12-27T11:53:04.281380Z","actor":"dev","action":"proposal.drafted","subject":"c4d118d4e4b6","details":{"digest":"ac36ec94b69b","diff":"--- personal: lesson\n+++ personal: lesson\n@@ -0,0 +1 @@\n+Run `python3 tool.py`, not `python tool.py`, which fails with `python: command not found`."}}');
INSERT INTO "journal" VALUES(12,'2026-12-27T11:53:04.282258+00:00','dev','proposal.drafted','5981e44dab8e','{"at":"2026-12-27T11:53:04.282258Z","actor":"dev","action":"proposal.drafted","subject":"5981e44dab8e","details":{"digest":"52a29203cbff","diff":"--- personal: guard\n+++ personal: guard\n@@ -0,0 +1 @@\n+Stop `python …` before it runs, and tell the agent to run `python3 …`."}}');
INSERT INTO "journal" VALUES(13,'2026-12-27T11:53:04.290647+00:00','dev','proposal.drafted','c99c14544768','{"at":"2026-12-27T11:53:04.290647Z","actor":"dev","action":"proposal.drafted","subject":"c99c14544768","details":{"digest":"38850be5f1fe","diff":"--- example.com/acme/shop: lesson\n+++ example.com/acme/shop: lesson\n@@ -0,0 +1 @@\n+Run `yarn check:style`, not `yarn lint`, which fails with `error Command \"lint\" not found`."}}');
INSERT INTO "journal" VALUES(14,'2026-12-27T11:53:04.291429+00:00','dev','proposal.drafted','6518fbad14ce','{"at":"2026-12-27T11:53:04.291429Z","actor":"dev","action":"proposal.drafted","subject":"6518fbad14ce","details":{"digest":"fccec60571e3","diff":"--- example.com/acme/shop: guard\n+++ example.com/acme/shop: guard\n@@ -0,0 +1 @@\n+Stop `yarn lint` before it runs, and tell the agent to run `yarn check:style`."}}');
INSERT INTO "journal" VALUES(15,'2026-12-27T11:53:04.296609+00:00','dev','proposal.drafted','1b2dd9910456','{"at":"2026-12-27T11:53:04.296609Z","actor":"dev","action":"proposal.drafted","subject":"1b2dd9910456","details":{"digest":"8dd5eb40db9b","diff":"--- example.com/acme/shop: lesson\n+++ example.com/acme/shop: lesson\n@@ -0,0 +1 @@\n+Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`."}}');
INSERT INTO "journal" VALUES(16,'2026-12-27T11:53:04.297352+00:00','dev','proposal.drafted','50f106e5122d','{"at":"2026-12-27T11:53:04.297352Z","actor":"dev","action":"proposal.drafted","subject":"50f106e5122d","details":{"digest":"82617ec2ade0","diff":"--- example.com/acme/shop: guard\n+++ example.com/acme/shop: guard\n@@ -0,0 +1 @@\n+Stop `npm test` before it runs, and tell the agent to run `pnpm vitest run`."}}');
INSERT INTO "journal" VALUES(17,'2026-12-27T11:53:04.307611+00:00','dev','proposal.approved','1b2dd9910456','{"at":"2026-12-27T11:53:04.307611Z","actor":"dev","action":"proposal.approved","subject":"1b2dd9910456","details":{"digest":"8dd5eb40db9b","note":null}}');
INSERT INTO "journal" VALUES(18,'2026-12-27T11:53:04.318400+00:00','dev','installation.begun','1b2dd9910456','{"at":"2026-12-27T11:53:04.318400Z","actor":"dev","action":"installation.begun","subject":"1b2dd9910456","details":{}}');
INSERT INTO "journal" VALUES(19,'2026-12-27T11:53:04.323159+00:00','dev','profile.saved','example.com/acme/shop','{"at":"2026-12-27T11:53:04.323159Z","actor":"dev","action":"profile.saved","subject":"example.com/acme/shop","details":{"version":1,"digest":"322487c1565b","proposal":"1b2dd9910456"}}');
INSERT INTO "journal" VALUES(20,'2026-12-27T11:53:04.323778+00:00','dev','proposal.applied','1b2dd9910456','{"at":"2026-12-27T11:53:04.323778Z","actor":"dev","action":"proposal.applied","subject":"1b2dd9910456","details":{"digest":"8dd5eb40db9b","files":[{"path":"/home/dev/shop/AGENTS.md","diff":"--- /home/dev/shop/AGENTS.md\n+++ /home/dev/shop/AGENTS.md\n@@ -0,0 +1,5 @@\n+<!-- woodshed:begin new-file -->\n+## Lessons from earlier runs\n+\n+- Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`. <!-- 1b2dd9910456 -->\n+<!-- woodshed:end -->","sha256_before":null,"sha256_after":"5e08045e06c110993e0b2c2dd753704240cb02a0468e8105cb266bf39142aaff"}],"why":null}}');
INSERT INTO "journal" VALUES(21,'2026-12-27T11:53:04.325493+00:00','dev','proposal.approved','c99c14544768','{"at":"2026-12-27T11:53:04.325493Z","actor":"dev","action":"proposal.approved","subject":"c99c14544768","details":{"digest":"38850be5f1fe","note":null}}');
INSERT INTO "journal" VALUES(22,'2026-12-27T11:53:04.327202+00:00','dev','proposal.rejected','c4d118d4e4b6','{"at":"2026-12-27T11:53:04.327202Z","actor":"dev","action":"proposal.rejected","subject":"c4d118d4e4b6","details":{"digest":"ac36ec94b69b","note":null}}');
INSERT INTO "journal" VALUES(23,'2026-12-27T11:53:04.328758+00:00','dev','proposal.approved','50f106e5122d','{"at":"2026-12-27T11:53:04.328758Z","actor":"dev","action":"proposal.approved","subject":"50f106e5122d","details":{"digest":"82617ec2ade0","note":null}}');
INSERT INTO "journal" VALUES(24,'2026-12-27T11:53:04.329610+00:00','dev','proposal.drafted','adapter00000','{"at":"2026-12-27T11:53:04.329610Z","actor":"dev","action":"proposal.drafted","subject":"adapter00000","details":{"digest":"a569e98faa51"}}');
INSERT INTO "journal" VALUES(25,'2026-12-27T11:53:04.330129+00:00','dev','proposal.drafted','capsule00000','{"at":"2026-12-27T11:53:04.330129Z","actor":"dev","action":"proposal.drafted","subject":"capsule00000","details":{"digest":"c3c820f3f54c"}}');
INSERT INTO "journal" VALUES(26,'2026-12-27T11:53:04.330711+00:00','dev','proposal.drafted','example00000','{"at":"2026-12-27T11:53:04.330711Z","actor":"dev","action":"proposal.drafted","subject":"example00000","details":{"digest":"b354c9c1b141"}}');
INSERT INTO "journal" VALUES(27,'2026-12-27T11:53:04.331325+00:00','dev','proposal.drafted','plan00000000','{"at":"2026-12-27T11:53:04.331325Z","actor":"dev","action":"proposal.drafted","subject":"plan00000000","details":{"digest":"074439fa74fc"}}');
INSERT INTO "journal" VALUES(28,'2026-12-27T11:53:04.331815+00:00','dev','proposal.drafted','setting00000','{"at":"2026-12-27T11:53:04.331815Z","actor":"dev","action":"proposal.drafted","subject":"setting00000","details":{"digest":"67c3e9be7d03"}}');
INSERT INTO "journal" VALUES(29,'2026-12-27T11:53:04.332327+00:00','dev','proposal.drafted','tool00000000','{"at":"2026-12-27T11:53:04.332327Z","actor":"dev","action":"proposal.drafted","subject":"tool00000000","details":{"digest":"b2d6315fc411"}}');
CREATE TABLE marks (
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE model_calls (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	at TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	subject TEXT, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE practice_requests (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE profiles (
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (name, version)
);
INSERT INTO "profiles" VALUES('example.com/acme/shop',1,'{"name":"example.com/acme/shop","version":1,"agent":null,"model":null,"command":null,"components":[{"kind":"lesson","id":"1b2dd9910456","agents":[],"text":"Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`."}],"created_at":"2026-12-27T11:53:04.322438Z","proposal":"1b2dd9910456","reason":"applied"}');
CREATE TABLE proposals (
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "proposals" VALUES('c4d118d4e4b6','rejected','2026-12-27T11:53:04.262131+00:00','{"id":"c4d118d4e4b6","profile":"personal","change":{"add":{"kind":"lesson","id":"c4d118d4e4b6","agents":[],"text":"Run `python3 tool.py`, not `python tool.py`, which fails with `python: command not found`."},"remove":null},"title":"`python` is not installed, but the agent keeps calling it","rationale":"Seen in 4 of 4 runs. It worked after the failure in 4 of 4 runs.","risk":"low","risk_reason":"It names what already worked. It reaches your own runs in every project.","created_at":"2026-12-27T11:53:04.262131Z","author":"rule","finding":"003daab5e291","projects":["example.com/acme/shop"],"runs":["05b298fa14a7","6abae26bf9bd","73f9b40dcec2","8756941d0c7f"],"status":"rejected","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[{"choice":"reject","by":"dev","at":"2026-12-27T11:53:04.326344Z","digest":"ac36ec94b69b","note":null,"without_regression":false,"automatic":false}],"applied_at":null}');
INSERT INTO "proposals" VALUES('5981e44dab8e','pending','2026-12-27T11:53:04.262168+00:00','{"id":"5981e44dab8e","profile":"personal","change":{"add":{"kind":"guard","id":"5981e44dab8e","agents":[],"avoid":"python …","use":"python3 …","error":"bash: python: command not found"},"remove":null},"title":"`python` is not installed, but the agent keeps calling it","rationale":"Seen in 4 of 4 runs. It worked after the failure in 4 of 4 runs. Back-test over all history: it would have fired 4 times; 4 of those calls failed, and none worked.","risk":"medium","risk_reason":"It adds a hook that blocks a command. The agent can insist on running it.","created_at":"2026-12-27T11:53:04.262168Z","author":"rule","finding":"003daab5e291","projects":["example.com/acme/shop"],"runs":["05b298fa14a7","6abae26bf9bd","73f9b40dcec2","8756941d0c7f"],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('c99c14544768','approved','2026-12-27T11:53:04.282430+00:00','{"id":"c99c14544768","profile":"example.com/acme/shop","change":{"add":{"kind":"lesson","id":"c99c14544768","agents":[],"text":"Run `yarn check:style`, not `yarn lint`, which fails with `error Command \"lint\" not found`."},"remove":null},"title":"`yarn lint` fails with `error Command \"lint\" not found`","rationale":"Seen in 4 of 4 runs. It worked after the failure in 4 of 4 runs.","risk":"low","risk_reason":"It names what already worked. It reaches everyone who works in the repository.","created_at":"2026-12-27T11:53:04.282430Z","author":"rule","finding":"7f71eb07a8db","projects":["example.com/acme/shop"],"runs":["05b298fa14a7","6abae26bf9bd","73f9b40dcec2","8756941d0c7f"],"status":"approved","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[{"choice":"approve","by":"dev","at":"2026-12-27T11:53:04.324975Z","digest":"38850be5f1fe","note":null,"without_regression":false,"automatic":false}],"applied_at":null}');
INSERT INTO "proposals" VALUES('6518fbad14ce','pending','2026-12-27T11:53:04.282458+00:00','{"id":"6518fbad14ce","profile":"example.com/acme/shop","change":{"add":{"kind":"guard","id":"6518fbad14ce","agents":[],"avoid":"yarn lint","use":"yarn check:style","error":"error Command \"lint\" not found."},"remove":null},"title":"`yarn lint` fails with `error Command \"lint\" not found`","rationale":"Seen in 4 of 4 runs. It worked after the failure in 4 of 4 runs. Back-test over all history: it would have fired 4 times; 4 of those calls failed, and none worked.","risk":"medium","risk_reason":"It adds a hook that blocks a command. The agent can insist on running it.","created_at":"2026-12-27T11:53:04.282458Z","author":"rule","finding":"7f71eb07a8db","projects":["example.com/acme/shop"],"runs":["05b298fa14a7","6abae26bf9bd","73f9b40dcec2","8756941d0c7f"],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('1b2dd9910456','applied','2026-12-27T11:53:04.291595+00:00','{"id":"1b2dd9910456","profile":"example.com/acme/shop","change":{"add":{"kind":"lesson","id":"1b2dd9910456","agents":[],"text":"Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: \"test\"`."},"remove":null},"title":"`npm test` fails with `npm error Missing script: \"test\"`","rationale":"Seen in 4 of 4 runs. It worked after the failure in 4 of 4 runs.","risk":"low","risk_reason":"It names what already worked. It reaches everyone who works in the repository.","created_at":"2026-12-27T11:53:04.291595Z","author":"rule","finding":"f21ed91b3410","projects":["example.com/acme/shop"],"runs":["05b298fa14a7","6abae26bf9bd","73f9b40dcec2","8756941d0c7f"],"status":"applied","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[{"choice":"approve","by":"dev","at":"2026-12-27T11:53:04.306886Z","digest":"8dd5eb40db9b","note":null,"without_regression":false,"automatic":false}],"applied_at":"2026-12-27T11:53:04.321149Z"}');
INSERT INTO "proposals" VALUES('50f106e5122d','approved','2026-12-27T11:53:04.291621+00:00','{"id":"50f106e5122d","profile":"example.com/acme/shop","change":{"add":{"kind":"guard","id":"50f106e5122d","agents":[],"avoid":"npm test","use":"pnpm vitest run","error":"npm error Missing script: \"test\""},"remove":null},"title":"`npm test` fails with `npm error Missing script: \"test\"`","rationale":"Seen in 4 of 4 runs. It worked after the failure in 4 of 4 runs. Back-test over all history: it would have fired 4 times; 4 of those calls failed, and none worked.","risk":"medium","risk_reason":"It adds a hook that blocks a command. The agent can insist on running it.","created_at":"2026-12-27T11:53:04.291621Z","author":"rule","finding":"f21ed91b3410","projects":["example.com/acme/shop"],"runs":["05b298fa14a7","6abae26bf9bd","73f9b40dcec2","8756941d0c7f"],"status":"approved","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[{"choice":"approve","by":"dev","at":"2026-12-27T11:53:04.328272Z","digest":"82617ec2ade0","note":null,"without_regression":false,"automatic":false}],"applied_at":null}');
INSERT INTO "proposals" VALUES('adapter00000','pending','2026-12-27T11:53:04.329187+00:00','{"id":"adapter00000","profile":"personal","change":{"add":{"kind":"adapter","id":"adapter","agents":[],"base_model":"small","folder":"adapters/one","sha256":"0000000000000000000000000000000000000000000000000000000000000000","manifest":{"interactions":[],"general":0,"requests":[]}},"remove":null},"title":"adapter","rationale":"Written by hand.","risk":"low","risk_reason":"None.","created_at":"2026-12-27T11:53:04.329187Z","author":"person","finding":null,"projects":["example.com/acme/shop"],"runs":[],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('capsule00000','pending','2026-12-27T11:53:04.329704+00:00','{"id":"capsule00000","profile":"personal","change":{"add":{"kind":"capsule","id":"capsule","agents":[],"name":"git","description":"Tidy branches.","rules":[{"tag":"git","passes":1,"distinct_tasks":1,"max_permission_prompts":null,"min_review":null}],"tools":[],"commands":[],"clauses":[],"team":[],"unlocked":false,"expires_at":null},"remove":null},"title":"capsule","rationale":"Written by hand.","risk":"low","risk_reason":"None.","created_at":"2026-12-27T11:53:04.329704Z","author":"person","finding":null,"projects":["example.com/acme/shop"],"runs":[],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('example00000','pending','2026-12-27T11:53:04.330218+00:00','{"id":"example00000","profile":"personal","change":{"add":{"kind":"example","id":"example","agents":[],"solved":[{"request":"List files","solution":"ls"}]},"remove":null},"title":"example","rationale":"Written by hand.","risk":"low","risk_reason":"None.","created_at":"2026-12-27T11:53:04.330218Z","author":"person","finding":null,"projects":["example.com/acme/shop"],"runs":[],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('plan00000000','pending','2026-12-27T11:53:04.330867+00:00','{"id":"plan00000000","profile":"personal","change":{"add":{"kind":"plan","id":"plan","agents":[],"name":"release","problem":"release","when":"Asked to release.","cues":[],"parameters":[{"name":"version","description":"","examples":[],"after":[],"before":[]}],"steps":[{"name":"Tag","command":"git tag {{version}}","preconditions":[{"command":"git diff --quiet","reason":"Clean tree"}],"retries":0,"backoff_seconds":0,"fallback":null,"expects":null,"forbids":null}]},"remove":null},"title":"plan","rationale":"Written by hand.","risk":"low","risk_reason":"None.","created_at":"2026-12-27T11:53:04.330867Z","author":"person","finding":null,"projects":["example.com/acme/shop"],"runs":[],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('setting00000','pending','2026-12-27T11:53:04.331418+00:00','{"id":"setting00000","profile":"personal","change":{"add":{"kind":"setting","id":"setting","agents":[],"name":"allow_command","value":"make test"},"remove":null},"title":"setting","rationale":"Written by hand.","risk":"low","risk_reason":"None.","created_at":"2026-12-27T11:53:04.331418Z","author":"person","finding":null,"projects":["example.com/acme/shop"],"runs":[],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
INSERT INTO "proposals" VALUES('tool00000000','pending','2026-12-27T11:53:04.331899+00:00','{"id":"tool00000000","profile":"personal","change":{"add":{"kind":"tool","id":"tool","agents":[],"specification":{"name":"double","description":"Doubles.","arguments":[{"name":"n","type":"int","description":"","required":true}],"returns":"str","access":"none"},"source":"def double(n: int) -> str:\n    return str(2 * n)\n","tests":"","usage":[],"cautions":[],"allowance":{"seconds":30,"memory_mb":512,"disk_mb":64}},"remove":null},"title":"tool","rationale":"Written by hand.","risk":"low","risk_reason":"None.","created_at":"2026-12-27T11:53:04.331899Z","author":"person","finding":null,"projects":["example.com/acme/shop"],"runs":[],"status":"pending","evidence":"untested","checks":"not_run","regression":"not_run","decisions":[],"applied_at":null}');
CREATE TABLE recipe_runs (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	started_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE replays (
	id TEXT NOT NULL, 
	profile TEXT NOT NULL, 
	at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE reports (
	number INTEGER NOT NULL, 
	at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number)
);
CREATE TABLE reviews (
	id TEXT NOT NULL, 
	jam TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE root_causes (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE runs (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	root TEXT NOT NULL, 
	transcript TEXT, 
	ended_at TEXT, 
	practice BOOLEAN NOT NULL, 
	revision INTEGER NOT NULL, 
	summarised INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES('73f9b40dcec2','example.com/acme/shop','example.com/acme/shop','73f9b40dcec2','/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl','2026-03-01T09:00:38.000000+00:00',0,1,1,'{"id":"73f9b40dcec2","source":"claude-code","native_id":"7f1f645e-f2a7-4a0d-89e1-de127d15ce23","parent":null,"folder":"/home/dev/shop","remote":null,"remote_hint":null,"transcript":"/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl","url":null,"practice":false,"context":{},"project":"example.com/acme/shop","user":"dev","title":"Add a search box","model":"a-model","started_at":"2026-03-01T09:00:04Z","ended_at":"2026-03-01T09:00:38Z","outcome":"failure","tally":{"tool_calls":6,"failed_calls":3,"rejected_calls":0,"input_tokens":7200,"output_tokens":300,"cache_read_tokens":54000,"cache_write_tokens":null,"tools":{"Bash":{"calls":6,"succeeded":3,"failed":3,"tokens":7500}},"errors":{"unknown task or subcommand":2,"command not found":1}}}');
INSERT INTO "runs" VALUES('8756941d0c7f','example.com/acme/shop','example.com/acme/shop','8756941d0c7f','/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl','2026-03-02T09:00:38.000000+00:00',0,1,1,'{"id":"8756941d0c7f","source":"claude-code","native_id":"21f44271-701c-4b75-9964-cf91c72a50d3","parent":null,"folder":"/home/dev/shop","remote":null,"remote_hint":null,"transcript":"/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl","url":null,"practice":false,"context":{},"project":"example.com/acme/shop","user":"dev","title":"Add a search box","model":"a-model","started_at":"2026-03-02T09:00:04Z","ended_at":"2026-03-02T09:00:38Z","outcome":"failure","tally":{"tool_calls":6,"failed_calls":3,"rejected_calls":0,"input_tokens":7200,"output_tokens":300,"cache_read_tokens":54000,"cache_write_tokens":null,"tools":{"Bash":{"calls":6,"succeeded":3,"failed":3,"tokens":7500}},"errors":{"unknown task or subcommand":2,"command not found":1}}}');
INSERT INTO "runs" VALUES('05b298fa14a7','example.com/acme/shop','example.com/acme/shop','05b298fa14a7','/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl','2026-03-03T09:00:38.000000+00:00',0,1,1,'{"id":"05b298fa14a7","source":"claude-code","native_id":"aab6f315-68a1-4181-9316-afe9987e6be2","parent":null,"folder":"/home/dev/shop","remote":null,"remote_hint":null,"transcript":"/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl","url":null,"practice":false,"context":{},"project":"example.com/acme/shop","user":"dev","title":"Add a search box","model":"a-model","started_at":"2026-03-03T09:00:04Z","ended_at":"2026-03-03T09:00:38Z","outcome":"failure","tally":{"tool_calls":6,"failed_calls":3,"rejected_calls":0,"input_tokens":7200,"output_tokens":300,"cache_read_tokens":54000,"cache_write_tokens":null,"tools":{"Bash":{"calls":6,"succeeded":3,"failed":3,"tokens":7500}},"errors":{"unknown task or subcommand":2,"command not found":1}}}');
INSERT INTO "runs" VALUES('6abae26bf9bd','example.com/acme/shop','example.com/acme/shop','6abae26bf9bd','/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl','2026-03-04T09:00:38.000000+00:00',0,1,1,'{"id":"6abae26bf9bd","source":"claude-code","native_id":"a16389b6-a599-4985-bcaf-eadcf50a8fa2","parent":null,"folder":"/home/dev/shop","remote":null,"remote_hint":null,"transcript":"/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl","url":null,"practice":false,"context":{},"project":"example.com/acme/shop","user":"dev","title":"Add a search box","model":"a-model","started_at":"2026-03-04T09:00:04Z","ended_at":"2026-03-04T09:00:38Z","outcome":"failure","tally":{"tool_calls":6,"failed_calls":3,"rejected_calls":0,"input_tokens":7200,"output_tokens":300,"cache_read_tokens":54000,"cache_write_tokens":null,"tools":{"Bash":{"calls":6,"succeeded":3,"failed":3,"tokens":7500}},"errors":{"unknown task or subcommand":2,"command not found":1}}}');
CREATE TABLE scans (
	detector TEXT NOT NULL, 
	run TEXT NOT NULL, 
	version TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (detector, run)
);
INSERT INTO "scans" VALUES('anomaly','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('correction','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('correlated-commands','73f9b40dcec2','1',1,'[{"cause":["correlated-commands","yarn check:style"],"run":"73f9b40dcec2","event":"8a58f121b8ceaa83","at":"2026-03-01T09:00:26Z","action":"yarn check:style","result":"then python tool.py","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[],"details":{"times":1,"then":{"python tool.py":1}},"root":"","project":"","source":""},{"cause":["correlated-commands","python3 tool.py"],"run":"73f9b40dcec2","event":"926864f4c6d75d8c","at":"2026-03-01T09:00:38Z","action":"python3 tool.py","result":"","cost":{"calls":0,"tokens":null,"seconds":null},"recoveries":[],"details":{"times":1,"then":{}},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('dismissed-suggestions','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('failure','73f9b40dcec2','1',1,'[{"cause":["unknown task or subcommand","npm","npm error Missing script: \"test\""],"run":"73f9b40dcec2","event":"92f1bba6b6a599a2","at":"2026-03-01T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["pnpm","vitest","run"],"text":"pnpm vitest run","event":"086f18bf577864ae","replaces":null,"affinity":0.6}],"details":{},"root":"","project":"","source":""},{"cause":["unknown task or subcommand","yarn","error Command \"lint\" not found."],"run":"73f9b40dcec2","event":"f7a50c476b197b9a","at":"2026-03-01T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["yarn","check:style"],"text":"yarn check:style","event":"8a58f121b8ceaa83","replaces":null,"affinity":0.35}],"details":{},"root":"","project":"","source":""},{"cause":["command not found","python"],"run":"73f9b40dcec2","event":"47fb87bccd21658f","at":"2026-03-01T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["python3"],"text":"python3 tool.py","event":"926864f4c6d75d8c","replaces":null,"affinity":1}],"details":{},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('frequent-reruns','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('ignored-output','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('inconsistent-lint','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('lint-rule','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('manual-fix','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('opportunity','73f9b40dcec2','2',1,'[]');
INSERT INTO "scans" VALUES('repeated-approvals','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-command','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-question','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('silent-completion','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('strategy','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('workaround','73f9b40dcec2','1',1,'[]');
INSERT INTO "scans" VALUES('anomaly','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('correction','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('correlated-commands','8756941d0c7f','1',1,'[{"cause":["correlated-commands","yarn check:style"],"run":"8756941d0c7f","event":"e34f36fc5b33ea14","at":"2026-03-02T09:00:26Z","action":"yarn check:style","result":"then python tool.py","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[],"details":{"times":1,"then":{"python tool.py":1}},"root":"","project":"","source":""},{"cause":["correlated-commands","python3 tool.py"],"run":"8756941d0c7f","event":"d7e11d84ad9f8665","at":"2026-03-02T09:00:38Z","action":"python3 tool.py","result":"","cost":{"calls":0,"tokens":null,"seconds":null},"recoveries":[],"details":{"times":1,"then":{}},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('dismissed-suggestions','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('failure','8756941d0c7f','1',1,'[{"cause":["unknown task or subcommand","npm","npm error Missing script: \"test\""],"run":"8756941d0c7f","event":"e16f962f1d3ef430","at":"2026-03-02T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["pnpm","vitest","run"],"text":"pnpm vitest run","event":"499c2f58d1be01cf","replaces":null,"affinity":0.6}],"details":{},"root":"","project":"","source":""},{"cause":["unknown task or subcommand","yarn","error Command \"lint\" not found."],"run":"8756941d0c7f","event":"7881cb4c805088a2","at":"2026-03-02T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["yarn","check:style"],"text":"yarn check:style","event":"e34f36fc5b33ea14","replaces":null,"affinity":0.35}],"details":{},"root":"","project":"","source":""},{"cause":["command not found","python"],"run":"8756941d0c7f","event":"6655ff2add7c3b98","at":"2026-03-02T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["python3"],"text":"python3 tool.py","event":"d7e11d84ad9f8665","replaces":null,"affinity":1}],"details":{},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('frequent-reruns','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('ignored-output','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('inconsistent-lint','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('lint-rule','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('manual-fix','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('opportunity','8756941d0c7f','2',1,'[]');
INSERT INTO "scans" VALUES('repeated-approvals','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-command','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-question','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('silent-completion','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('strategy','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('workaround','8756941d0c7f','1',1,'[]');
INSERT INTO "scans" VALUES('anomaly','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('correction','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('correlated-commands','05b298fa14a7','1',1,'[{"cause":["correlated-commands","yarn check:style"],"run":"05b298fa14a7","event":"5a412cb027512961","at":"2026-03-03T09:00:26Z","action":"yarn check:style","result":"then python tool.py","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[],"details":{"times":1,"then":{"python tool.py":1}},"root":"","project":"","source":""},{"cause":["correlated-commands","python3 tool.py"],"run":"05b298fa14a7","event":"3ef63de214f71603","at":"2026-03-03T09:00:38Z","action":"python3 tool.py","result":"","cost":{"calls":0,"tokens":null,"seconds":null},"recoveries":[],"details":{"times":1,"then":{}},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('dismissed-suggestions','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('failure','05b298fa14a7','1',1,'[{"cause":["unknown task or subcommand","npm","npm error Missing script: \"test\""],"run":"05b298fa14a7","event":"afbb24d51dca5dcf","at":"2026-03-03T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["pnpm","vitest","run"],"text":"pnpm vitest run","event":"880a56cde19c3444","replaces":null,"affinity":0.6}],"details":{},"root":"","project":"","source":""},{"cause":["unknown task or subcommand","yarn","error Command \"lint\" not found."],"run":"05b298fa14a7","event":"20e6a99435cf1422","at":"2026-03-03T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["yarn","check:style"],"text":"yarn check:style","event":"5a412cb027512961","replaces":null,"affinity":0.35}],"details":{},"root":"","project":"","source":""},{"cause":["command not found","python"],"run":"05b298fa14a7","event":"311d491f669b3d2c","at":"2026-03-03T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["python3"],"text":"python3 tool.py","event":"3ef63de214f71603","replaces":null,"affinity":1}],"details":{},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('frequent-reruns','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('ignored-output','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('inconsistent-lint','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('lint-rule','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('manual-fix','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('opportunity','05b298fa14a7','2',1,'[]');
INSERT INTO "scans" VALUES('repeated-approvals','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-command','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-question','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('silent-completion','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('strategy','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('workaround','05b298fa14a7','1',1,'[]');
INSERT INTO "scans" VALUES('anomaly','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('correction','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('correlated-commands','6abae26bf9bd','1',1,'[{"cause":["correlated-commands","yarn check:style"],"run":"6abae26bf9bd","event":"031a0167eacc03fc","at":"2026-03-04T09:00:26Z","action":"yarn check:style","result":"then python tool.py","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[],"details":{"times":1,"then":{"python tool.py":1}},"root":"","project":"","source":""},{"cause":["correlated-commands","python3 tool.py"],"run":"6abae26bf9bd","event":"712d305943e1e81a","at":"2026-03-04T09:00:38Z","action":"python3 tool.py","result":"","cost":{"calls":0,"tokens":null,"seconds":null},"recoveries":[],"details":{"times":1,"then":{}},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('dismissed-suggestions','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('failure','6abae26bf9bd','1',1,'[{"cause":["unknown task or subcommand","npm","npm error Missing script: \"test\""],"run":"6abae26bf9bd","event":"508d14114a993a9e","at":"2026-03-04T09:00:08Z","action":"npm test","result":"npm error Missing script: \"test\"","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["pnpm","vitest","run"],"text":"pnpm vitest run","event":"9d930f458c50ace4","replaces":null,"affinity":0.6}],"details":{},"root":"","project":"","source":""},{"cause":["unknown task or subcommand","yarn","error Command \"lint\" not found."],"run":"6abae26bf9bd","event":"be3af69c5bca274d","at":"2026-03-04T09:00:20Z","action":"yarn lint","result":"error Command \"lint\" not found.","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["yarn","check:style"],"text":"yarn check:style","event":"031a0167eacc03fc","replaces":null,"affinity":0.35}],"details":{},"root":"","project":"","source":""},{"cause":["command not found","python"],"run":"6abae26bf9bd","event":"3d926b3aeedfca7b","at":"2026-03-04T09:00:32Z","action":"python tool.py","result":"bash: python: command not found","cost":{"calls":1,"tokens":1250,"seconds":6.0},"recoveries":[{"kind":"variant","key":["python3"],"text":"python3 tool.py","event":"712d305943e1e81a","replaces":null,"affinity":1}],"details":{},"root":"","project":"","source":""}]');
INSERT INTO "scans" VALUES('frequent-reruns','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('ignored-output','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('inconsistent-lint','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('lint-rule','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('manual-fix','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('opportunity','6abae26bf9bd','2',1,'[]');
INSERT INTO "scans" VALUES('repeated-approvals','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-command','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('repeated-question','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('silent-completion','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('strategy','6abae26bf9bd','1',1,'[]');
INSERT INTO "scans" VALUES('workaround','6abae26bf9bd','1',1,'[]');
CREATE TABLE spending (
	day TEXT NOT NULL, 
	project TEXT NOT NULL, 
	runs BIGINT NOT NULL, 
	tokens BIGINT NOT NULL, 
	PRIMARY KEY (day, project)
);
CREATE TABLE submissions (
	id TEXT NOT NULL, 
	jam TEXT NOT NULL, 
	profile TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE tokens (
	digest TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE tool_calls (
	number INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number)
);
CREATE TABLE transcripts (
	host TEXT NOT NULL, 
	path TEXT NOT NULL, 
	source TEXT, 
	stamp TEXT, 
	cursor BLOB, 
	PRIMARY KEY (host, path)
);
INSERT INTO "transcripts" VALUES('','/home/dev/.claude/projects/shop/7f1f645e-f2a7-4a0d-89e1-de127d15ce23.jsonl','claude-code','5501:1798372381425018058',X'86A66F6666736574CD157DA46C696E650DA47365616D92CD0100CE5E266D4EA777616974696E6780A8726573706F6E736588A46B696E64AA6D6F64656C5F63616C6CA26964B037636665373335613534386330643238A372756EAC373366396234306463656332A26174D6FF69A40036A7706F696E746572D9522F746D702F77732F66782F6465762F2E636C617564652F70726F6A656374732F73686F702F37663166363435652D663261372D346130642D383965312D6465313237643135636532332E6A736F6E6C3A3132A5757361676584AC696E7075745F746F6B656E73CD04B0AD6F75747075745F746F6B656E7332B163616368655F726561645F746F6B656E73CD2328B263616368655F77726974655F746F6B656E73C0A56D6F64656CA7612D6D6F64656CA5746F6F6C7391A442617368AB726573706F6E73655F6964D9246D73675F3935613730323637626234623534623761663638353133323365363631323532');
INSERT INTO "transcripts" VALUES('','/home/dev/.claude/projects/shop/21f44271-701c-4b75-9964-cf91c72a50d3.jsonl','claude-code','5501:1798372381425750983',X'86A66F6666736574CD157DA46C696E650DA47365616D92CD0100CE9ABD8E8DA777616974696E6780A8726573706F6E736588A46B696E64AA6D6F64656C5F63616C6CA26964B066363662343030663864393565613466A372756EAC383735363934316430633766A26174D6FF69A551B6A7706F696E746572D9522F746D702F77732F66782F6465762F2E636C617564652F70726F6A656374732F73686F702F32316634343237312D373031632D346237352D393936342D6366393163373261353064332E6A736F6E6C3A3132A5757361676584AC696E7075745F746F6B656E73CD04B0AD6F75747075745F746F6B656E7332B163616368655F726561645F746F6B656E73CD2328B263616368655F77726974655F746F6B656E73C0A56D6F64656CA7612D6D6F64656CA5746F6F6C7391A442617368AB726573706F6E73655F6964D9246D73675F3863666533656262346338653565616638313831326466386431303234316535');
INSERT INTO "transcripts" VALUES('','/home/dev/.claude/projects/shop/aab6f315-68a1-4181-9316-afe9987e6be2.jsonl','claude-code','5501:1798372381426464341',X'86A66F6666736574CD157DA46C696E650DA47365616D92CD0100CE916EF440A777616974696E6780A8726573706F6E736588A46B696E64AA6D6F64656C5F63616C6CA26964B033356139373235386537333661336332A372756EAC303562323938666131346137A26174D6FF69A6A336A7706F696E746572D9522F746D702F77732F66782F6465762F2E636C617564652F70726F6A656374732F73686F702F61616236663331352D363861312D343138312D393331362D6166653939383765366265322E6A736F6E6C3A3132A5757361676584AC696E7075745F746F6B656E73CD04B0AD6F75747075745F746F6B656E7332B163616368655F726561645F746F6B656E73CD2328B263616368655F77726974655F746F6B656E73C0A56D6F64656CA7612D6D6F64656CA5746F6F6C7391A442617368AB726573706F6E73655F6964D9246D73675F3463326665383439633330313536356362393065656238393336323862633635');
INSERT INTO "transcripts" VALUES('','/home/dev/.claude/projects/shop/a16389b6-a599-4985-bcaf-eadcf50a8fa2.jsonl','claude-code','5501:1798372381427250466',X'86A66F6666736574CD157DA46C696E650DA47365616D92CD0100CEC0ED0AFAA777616974696E6780A8726573706F6E736588A46B696E64AA6D6F64656C5F63616C6CA26964B032623134656463653236323037653736A372756EAC366162616532366266396264A26174D6FF69A7F4B6A7706F696E746572D9522F746D702F77732F66782F6465762F2E636C617564652F70726F6A656374732F73686F702F61313633383962362D613539392D343938352D626361662D6561646366353061386661322E6A736F6E6C3A3132A5757361676584AC696E7075745F746F6B656E73CD04B0AD6F75747075745F746F6B656E7332B163616368655F726561645F746F6B656E73CD2328B263616368655F77726974655F746F6B656E73C0A56D6F64656CA7612D6D6F64656CA5746F6F6C7391A442617368AB726573706F6E73655F6964D9246D73675F3830623438393830316561343535396562643430643865623135396435623235');
CREATE TABLE trials (
	id TEXT NOT NULL, 
	project TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	proposal TEXT, 
	created_at TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX journal_subject ON journal (subject);
CREATE INDEX runs_project ON runs (project, ended_at);
CREATE INDEX runs_origin ON runs (origin);
CREATE UNIQUE INDEX events_id ON events (id);
CREATE INDEX events_run ON events (run, at);
CREATE INDEX events_command ON events (at, command, run) WHERE command IS NOT NULL;
CREATE INDEX feedback_run ON feedback (run);
CREATE INDEX model_calls_at ON model_calls (at);
CREATE INDEX trials_subject ON trials (subject);
CREATE INDEX interactions_profile ON interactions (profile, domain);
CREATE INDEX jobs_handed ON jobs (handed, priority, created_at);
CREATE INDEX jobs_sameness ON jobs (sameness, status);
CREATE INDEX jobs_status ON jobs (status, created_at);
CREATE INDEX tool_calls_digest ON tool_calls (digest);
CREATE INDEX submissions_jam ON submissions (jam);
CREATE INDEX reviews_jam ON reviews (jam);
CREATE INDEX runs_recent ON runs (practice, ended_at);
COMMIT;
