-- All that needs a superuser. Run it with psql 15 or newer, with OWNER_PASSWORD in the environment.

\set ON_ERROR_STOP on
\getenv password OWNER_PASSWORD

-- CREATE ROLE carries the password, so it must stay out of the server's log.
SET log_statement = none;
SET log_min_duration_statement = -1;
SET log_min_duration_sample = -1;
SET log_min_error_statement = panic;
CREATE ROLE aeneas_owner LOGIN CREATEROLE PASSWORD :'password';

CREATE DATABASE aeneas OWNER aeneas_owner ENCODING 'UTF8' TEMPLATE template0;
REVOKE ALL ON DATABASE aeneas FROM PUBLIC;

\connect aeneas
CREATE EXTENSION vector;
REVOKE CREATE ON SCHEMA public FROM PUBLIC;  -- the default from PostgreSQL 15
