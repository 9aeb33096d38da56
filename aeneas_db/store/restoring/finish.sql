-- Rights belong to a server and not to its data: an old backup must not bring back revoked ones.
DELETE FROM aeneas.grantee;
INSERT INTO aeneas.grantee (name, duty) SELECT * FROM pg_temp.kept_grantee;
SELECT aeneas.renew_rights();

DELETE FROM aeneas.session;
DELETE FROM aeneas.worker;

SELECT format('ANALYZE %s', oid::regclass) FROM pg_class
WHERE relnamespace = 'aeneas'::regnamespace AND relkind IN ('r', 'p') \gexec

COMMIT;
