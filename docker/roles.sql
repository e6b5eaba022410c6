-- Run by psql as a superuser, once, when the Postgres volume is new.
\getenv decilog_password DECILOG_DB_PASSWORD
\getenv grafana_password GRAFANA_DB_PASSWORD

-- decilog owns one schema and nothing else.
create role decilog login password :'decilog_password';
create schema decilog authorization decilog;

-- Grafana may read whatever decilog creates there, now or later.
create role grafana login password :'grafana_password';
grant usage on schema decilog to grafana;
alter default privileges for role decilog in schema decilog grant select on tables to grafana;
alter role grafana set search_path = decilog;
alter role grafana set statement_timeout = '30s';
