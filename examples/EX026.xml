<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Milestone of Hadrian: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX026</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Hispania citerior</placeName></origPlace>
              <origDate notBefore="0134" notAfter="0134">AD 134</origDate>
            </origin>
          </history>
        </msDesc>
      </sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <div type="edition" xml:lang="la">
        <ab>
          <lb n="1"/><expan><abbr>Imp</abbr><ex>erator</ex></expan> Caesar divi
          <lb n="2"/>Traiani Par<gap reason="lost" quantity="5" unit="character"/> <expan><abbr>f</abbr><ex>ilius</ex></expan>
          <lb n="3"/>divi Nervae nepos
          <lb n="4"/>Traianus Hadrianus
          <lb n="5"/><expan><abbr>Aug</abbr><ex>ustus</ex></expan> <expan><abbr>pont</abbr><ex>ifex</ex></expan> <expan><abbr>max</abbr><ex>imus</ex></expan> <expan><abbr>trib</abbr><ex>unicia</ex></expan>
          <lb n="6"/><gap reason="lost" extent="unknown" unit="character"/> XVIII <expan><abbr>co</abbr><ex>n</ex><abbr>s</abbr><ex>ul</ex></expan> III <expan><abbr>p</abbr><ex>ater</ex></expan> <expan><abbr>p</abbr><ex>atriae</ex></expan>
          <lb n="7"/>refecit <expan><abbr>m</abbr><ex>ilia</ex></expan> <expan><abbr>p</abbr><ex>assuum</ex></expan> XXIII
        </ab>
      </div>
    </body>
  </text>
</TEI>
